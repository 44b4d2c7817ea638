//! Where the keys around the body follow the model.

use difftest_amdgpu::op;

use super::{FloatMode, Function, Slot};
use crate::document::Value;

impl Function {
    /// Drops what the keys around the body say about the embedded IR and about debug information.
    pub fn unlink_header_from_ir(&mut self) {
        let record = &mut self.document.record;
        for key in [
            "entry_values",
            "callSites",
            "debugValueSubstitutions",
            "machineMetadataNodes",
            "calledGlobals",
        ] {
            record.take(key);
        }
        for list in ["stack", "fixedStack"] {
            for object in record.items_mut(list) {
                let Value::Record(object) = object else { continue };
                for key in ["debug-info-variable", "debug-info-expression", "debug-info-location"] {
                    object.take(key);
                }
                if list == "stack" {
                    object.take("name");
                }
            }
        }
    }
}

pub(crate) fn mode_flags(mode: &mut FloatMode) -> [(&'static str, &mut bool); 6] {
    [
        ("ieee", &mut mode.ieee),
        ("dx10-clamp", &mut mode.dx10_clamp),
        ("fp32-input-denormals", &mut mode.fp32_input_denormals),
        ("fp32-output-denormals", &mut mode.fp32_output_denormals),
        ("fp64-fp16-input-denormals", &mut mode.fp64_fp16_input_denormals),
        ("fp64-fp16-output-denormals", &mut mode.fp64_fp16_output_denormals),
    ]
}

/// The keys that llc works out from the body when they are left out.
pub(crate) fn observed(function: &Function) -> [(&'static str, bool); 4] {
    let (mut has_phis, mut has_fake_uses) = (false, false);
    for opcode in function.all_insts().map(|inst| function[inst].opcode) {
        has_phis |= opcode.is_phi();
        has_fake_uses |= opcode == op::FAKE_USE;
    }
    let is_whole = |slot: Slot| function[slot].as_reg().is_some_and(|reg| reg.sub.is_none());
    let is_ssa = function
        .vregs()
        .all(|reg| function.defs(reg).enumerate().all(|(nth, slot)| nth == 0 && is_whole(slot)));
    [
        ("noPhis", !has_phis),
        ("isSSA", is_ssa),
        ("noVRegs", function.vregs().len() == 0),
        ("hasFakeUses", has_fake_uses),
    ]
}
