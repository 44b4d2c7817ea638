//! GPUs and their features.

use crate::table::{array, bit_set, numbers, rows, write};
use std::collections::BTreeSet;

pub(crate) fn generate() {
    let features = rows::<2>("features");
    let with_implied = |direct: Vec<usize>| {
        let (mut all, mut pending) = (BTreeSet::new(), direct);
        while let Some(feature) = pending.pop() {
            if all.insert(feature) {
                pending.extend(numbers(&features[feature][1]));
            }
        }
        bit_set(all, features.len())
    };
    let feature_rows = (features.iter().enumerate())
        .map(|(feature, [name, _])| format!("({name:?}, {})", with_implied(vec![feature])));
    let gpu_rows = rows::<2>("gpus").into_iter().map(|[name, implied]| {
        format!("({name:?}, {})", with_implied(numbers(&implied).collect()))
    });
    let source = [
        format!("type FeatureSet = BitSet<{}>;\n", features.len().div_ceil(64)),
        array("FEATURES", "(&str, FeatureSet)", feature_rows),
        array("GPUS", "(&str, FeatureSet)", gpu_rows),
    ];
    write("processors.rs", source.concat());
}
