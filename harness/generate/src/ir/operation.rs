//! Reading `operations.txt`, which describes its own format.

use difftest_amdgpu::{Feature, Subtarget};

const TABLE: &str = include_str!("operations.txt");

pub(super) struct Operation {
    /// The place of its family in the table.
    pub family: u32,
    pub result: String,
    pub template: String,
    /// It reads other lanes, which a branch may have switched off.
    pub needs_all_lanes: bool,
}

/// Those that the GPU has.
pub(super) fn operations(gpu: &Subtarget) -> Vec<Operation> {
    let has = |need: &str| match need {
        "-" | "top" => true,
        "wave32" => gpu.is_wave32(),
        feature => gpu.has(Feature::named(feature)),
    };
    let is_met = |need: &str| need.strip_prefix('!').map_or_else(|| has(need), |it| !has(it));
    let (mut operations, mut family) = (Vec::new(), 0);
    for row in TABLE.lines().filter(|row| !row.is_empty() && !row.starts_with('#')) {
        let [needs, types, result, template] = row.split(" : ").collect::<Vec<_>>()[..] else {
            family += 1;
            continue;
        };
        let operation = |name| Operation {
            family,
            result: result.replace('$', name),
            template: template.replace('$', name),
            needs_all_lanes: needs.starts_with("top"),
        };
        if needs.split(' ').all(is_met) {
            operations.extend(types.split(' ').map(operation));
        }
    }
    operations
}
