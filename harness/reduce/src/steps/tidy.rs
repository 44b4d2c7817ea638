//! Clears up after the other steps: fewer branches and sinks, and fewer inputs in lower registers.

use difftest_amdgpu::op;
use difftest_mir::{Function, Inst, Slot, VReg};

use super::{Edit, flow};
use crate::inputs::{self, Input, Inputs};
use crate::sinks;

/// Removes a branch to the next block.
pub(super) struct FallThrough;

impl Edit for FallThrough {
    type Site = Inst;

    fn sites(function: &Function) -> Vec<Inst> {
        flow::branches_to_next(function)
    }

    fn apply(function: &mut Function, sites: &[Inst]) -> Option<()> {
        sites.iter().for_each(|&branch| function.remove(branch));
        Some(())
    }
}

/// Moves what a sink reads to the end of the program.
pub(super) struct GatherSinks;

impl Edit for GatherSinks {
    type Site = Inst;

    fn sites(function: &Function) -> Vec<Inst> {
        function.all_insts().filter(|&inst| sinks::is_sink(&function[inst])).collect()
    }

    fn apply(function: &mut Function, sites: &[Inst]) -> Option<()> {
        let end = function.all_insts().filter(|&it| function[it].opcode == op::S_ENDPGM).last()?;
        for &sink in sites {
            let without_sink = flow::reachable(function, Some(function.block_of(sink)));
            if without_sink.contains(&function.block_of(end)) {
                continue;
            }
            for slot in (1..function[sink].operands.len()).rev().map(|index| sink.slot(index)) {
                move_to(function, slot, end);
            }
        }
        Some(())
    }
}

fn move_to(function: &mut Function, slot: Slot, end: Inst) {
    let is_whole_read = function[slot].as_reg().is_some_and(|it| it.is_use() && it.sub.is_none());
    let Some(value) = function[slot].as_virtual().filter(|_| is_whole_read) else { return };
    sinks::remove_operand(function, slot);
    function.clear_kill_flags(value);
    if function.users(value).all(|user| user != end) {
        sinks::add(function, end, value);
    }
}

/// Lets one input serve for another of its class.
pub(super) struct ShareInputs;

impl Edit for ShareInputs {
    /// An input, and the value that takes its place.
    type Site = (Input, VReg);

    fn sites(function: &Function) -> Vec<Self::Site> {
        let inputs = Inputs::of(function);
        let site = |input: Input| {
            let class = function[input.value].class?;
            let mut earlier = inputs.iter().take_while(|other| other.copy != input.copy);
            let twin = earlier.find(|other| function[other.value].class == Some(class))?;
            Some((input, twin.value))
        };
        inputs.iter().filter_map(site).collect()
    }

    fn apply(function: &mut Function, sites: &[Self::Site]) -> Option<()> {
        for &(input, twin) in sites {
            function.replace_uses(input.value, twin);
            function.clear_kill_flags(twin);
        }
        inputs::remove(function, &sites.iter().map(|site| site.0).collect::<Vec<Input>>());
        Some(())
    }
}

/// Gives inputs the lowest registers that are free.
pub(super) struct RenumberInputs;

impl Edit for RenumberInputs {
    type Site = Input;

    fn sites(function: &Function) -> Vec<Input> {
        Inputs::of(function).iter().collect()
    }

    fn apply(function: &mut Function, sites: &[Input]) -> Option<()> {
        inputs::remove(function, sites);
        inputs::supply(function, &sites.iter().map(|input| input.value).collect::<Vec<VReg>>())
    }
}
