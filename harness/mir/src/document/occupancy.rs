//! How many waves of a function fit on an execution unit, which llc prints as `occupancy`.

use std::ops::RangeInclusive;

/// What a compute unit has to share among work-groups.
pub(super) struct ComputeUnit {
    pub(super) wave_size: u32,
    pub(super) execution_units: u32,
    pub(super) waves_per_execution_unit: u32,
    pub(super) barriers: u32,
    pub(super) lds_bytes: u32,
}

impl ComputeUnit {
    /// The best occupancy that any of the work-group sizes allows.
    pub(super) fn occupancy(&self, lds_bytes: u32, group_sizes: &RangeInclusive<u32>) -> u32 {
        let groups_by_lds = self.lds_bytes / lds_bytes.max(1);
        if groups_by_lds == 0 {
            return 1;
        }
        let slots = self.waves_per_execution_unit * self.execution_units;
        let groups = |waves: u32| {
            groups_by_lds.min(if waves == 1 {
                slots
            } else {
                (slots / waves).clamp(1, self.barriers)
            })
        };
        let [smallest, largest] =
            [group_sizes.start(), group_sizes.end()].map(|size| size.div_ceil(self.wave_size));
        let waves = if smallest * groups(smallest) <= largest * groups(largest) {
            largest * groups(largest)
        } else {
            // As many groups as of the smallest size, grown to fill the slots that are left.
            groups(smallest) * (slots / groups(smallest)).min(largest)
        };
        waves.div_ceil(self.execution_units).clamp(1, self.waves_per_execution_unit)
    }

    /// The fewest waves on each execution unit that hold one work-group.
    pub(super) fn waves_for_group(&self, group_size: u32) -> u32 {
        group_size.div_ceil(self.wave_size).div_ceil(self.execution_units)
    }
}
