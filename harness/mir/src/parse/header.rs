//! Checks the keys around the body, and moves those that the pass needs into the model.

use difftest_amdgpu::{Change, Generation, PhysReg, RegFile};

use super::Reader;
use super::scope::{embedded, named_register};
use crate::document::{Record, Value};
use crate::error::{Fault, Result};
use crate::ir::Attributes;
use crate::model::{mode_flags, observed};
use crate::yaml::Node;
use crate::{Function, Reg};

/// The frame's registers: the key, the placeholder before allocation, and the width in bits.
const FRAME_REGISTERS: [(&str, &str, u32); 3] = [
    ("scratchRSrcReg", "$private_rsrc_reg", 128),
    ("frameOffsetReg", "$fp_reg", 32),
    ("stackPtrOffsetReg", "$sp_reg", 32),
];

impl Reader<'_> {
    pub(super) fn header(&mut self, root: &Node<'_>) -> Result<()> {
        self.check_stack_objects(root)?;
        if let Some(info) = root.get("machineFunctionInfo") {
            self.frame_registers(info)?;
            check_arguments(info)?;
            self.check_scavenging_slot(info)?;
        }
        self.settle_properties(root)?;
        let function = &mut self.function;
        let record = &mut function.document.record;
        function.properties.is_ssa = record.flag("isSSA") == Some(true);
        function.properties.tracks_liveness = record.flag("tracksRegLiveness") == Some(true);
        renumber_objects(record);
        function_info(function);
        Ok(())
    }

    /// A document may claim less of its body than is true, but not more.
    fn settle_properties(&mut self, root: &Node<'_>) -> Result<()> {
        for (key, truth) in observed(&self.function) {
            let record = &mut self.function.document.record;
            let modest = key == "hasFakeUses";
            match record.flag(key) {
                None => record.set(key, Value::Bool(truth)),
                Some(claim) if claim == truth || claim == modest || self.scope.is_as_printed() => {}
                Some(claim) => {
                    return Err(Fault::syntax(
                        root.require(key)?.at,
                        format!("the body contradicts '{key}: {claim}'"),
                    ));
                }
            }
        }
        Ok(())
    }

    fn check_stack_objects(&self, root: &Node<'_>) -> Result<()> {
        for object in root.list("stack")? {
            if object.get("type").map(Node::text).transpose()? != Some("variable-sized") {
                object.require("size")?;
            }
            if let Some(name) =
                object.get("name").map(Node::text).transpose()?.filter(|name| !name.is_empty())
            {
                self.scope.check_ir_value(name)?;
            }
        }
        Ok(())
    }

    /// Unlike every other reference, this one goes by the object's place and not by its `id`.
    fn check_scavenging_slot(&self, info: &Node<'_>) -> Result<()> {
        let Some(node) = info.get("scavengeFI") else { return Ok(()) };
        let (prefix, list) = if node.text()?.starts_with("%fixed-stack.") {
            ("%fixed-stack.", "fixedStack")
        } else {
            ("%stack.", "stack")
        };
        let place = embedded(node, |cursor| cursor.numbered(prefix).map(|(place, _)| place))?;
        let exists = (place as usize) < self.function.document.record.items(list).len();
        if exists { Ok(()) } else { Err(Fault::syntax(node.at, "there is no such object")) }
    }

    fn frame_registers(&mut self, info: &Node<'_>) -> Result<()> {
        for (key, placeholder, bits) in FRAME_REGISTERS {
            let Some(node) =
                info.get(key).filter(|node| node.text().is_ok_and(|text| text != placeholder))
            else {
                continue;
            };
            match embedded(node, named_register)? {
                Reg::Physical(reg)
                    if reg.bits() == bits && matches!(reg.number(), Some((RegFile::Sgpr, _))) =>
                {
                    if key == "scratchRSrcReg" {
                        self.function.properties.scratch_resource = reg;
                    }
                }
                _ => {
                    return Err(Fault::syntax(
                        node.at,
                        format!("{key} takes {bits} bits of SGPRs, or {placeholder}"),
                    ));
                }
            }
        }
        Ok(())
    }
}

fn check_arguments(info: &Node<'_>) -> Result<()> {
    for (key, argument) in info.get("argumentInfo").map_or(Ok(&[][..]), Node::entries)? {
        let Some(node) = argument.get("reg") else {
            argument.require(if *key == "firstKernArgPreloadReg" { "reg" } else { "offset" })?;
            continue;
        };
        let (is_vector, bits) = match *key {
            "privateSegmentBuffer" => (false, 128),
            "dispatchID" | "flatScratchInit" => (false, 64),
            _ if key.ends_with("Ptr") => (false, 64),
            _ => (key.starts_with("workItemID"), 32),
        };
        let fits = |reg: PhysReg| {
            reg.bits() == bits && matches!(reg.number(), Some((RegFile::Vgpr, _))) == is_vector
        };
        if !embedded(node, named_register)?.as_physical().is_some_and(fits) {
            let file = if is_vector { "VGPRs" } else { "SGPRs" };
            return Err(Fault::syntax(node.at, format!("{key} takes {bits} bits of {file}")));
        }
    }
    Ok(())
}

/// Numbers objects by their place. llc lists fixed objects backwards.
fn renumber_objects(record: &mut Record) {
    record.items_mut("fixedStack").reverse();
    for key in ["fixedStack", "stack", "constants"] {
        number_by_place(record.items_mut(key));
    }
    if record.get("jumpTable").is_some() {
        number_by_place(record.block("jumpTable").items_mut("entries"));
    }
}

fn number_by_place(items: &mut [Value]) {
    for (place, item) in items.iter_mut().enumerate() {
        if let Value::Record(item) = item {
            item.set("id", Value::number(place as u64));
        }
    }
}

/// The document decides these even where the IR has attributes for them.
fn function_info(function: &mut Function) {
    let is_shader = function.document.signature.is_shader();
    let info = function.document.record.block("machineFunctionInfo");
    function.properties.no_signed_zeros = info.flag("noSignedZerosFPMath") == Some(true);
    for (key, flag) in mode_flags(&mut function.properties.mode) {
        *flag = info.block("mode").flag(key) == Some(true);
    }
    // These GPUs have neither bit, so llc keeps what the calling convention implies.
    let gpu = function.subtarget;
    let feature = gpu.release().feature("dx10-clamp-and-ieee-mode");
    if !feature.map_or(gpu.generation() < Generation::Gfx12, |feature| gpu.has(feature)) {
        function.properties.mode.ieee = !is_shader;
        function.properties.mode.dx10_clamp = true;
    }
    // llc reads these keys and then does not use them.
    for key in ["isChainFunction", "dynamicVGPRBlockSize", "scratchReservedForDynamicVGPRs"] {
        info.take(key);
    }
    if info.number("occupancy") == Some(0) {
        info.take("occupancy");
    }
}

/// For a function that only the IR defines, whose header follows from the IR alone.
pub(super) fn imply_bare(function: &mut Function, attributes: &Attributes<'_>) {
    let signature = &function.document.signature;
    function.properties.mode.ieee = !signature.is_shader();
    let release = function.release();
    function.properties.no_signed_zeros = attributes.get("no-signed-zeros-fp-math") == Some("true")
        && !release.has(Change::NoSignedZerosPerInstruction);
    let record = &mut function.document.record;
    if release.has(Change::FramePointerAndAgprFields) {
        record.set("alignment", Value::number(4));
    }
    record.set("noPhis", Value::Bool(false));
    record.set("noVRegs", Value::Bool(false));
    record.block("machineFunctionInfo").set("isEntryFunction", Value::Bool(signature.is_entry()));
}
