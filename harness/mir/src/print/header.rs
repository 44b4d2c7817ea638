//! The keys to print around a function's body.

use difftest_amdgpu::Change;

use crate::document::{Record, Value, frame, schema};
use crate::model::{mode_flags, observed};
use crate::{Function, Style};

/// Every key to print for a function, brought up to date with the model.
pub(crate) fn printed_record(function: &Function, style: Style) -> Record {
    let mut record = function.document.record.clone();
    let mut implied = Record::new(schema::FUNCTION);
    for (key, truth) in observed(function) {
        implied.set(key, Value::Bool(truth));
        // An edit may have made the claim false.
        if truth == (key == "hasFakeUses") {
            record.take(key);
        }
    }
    update_from_model(function, &mut record);
    frame::imply(function.document.signature.stack_alignment(), &mut record, &mut implied);
    if let Some(policy) = &function.document.signature.frame_pointer
        && function.release().has(Change::FramePointerAndAgprFields)
    {
        implied.block("frameInfo").set("framePointerPolicy", Value::text(&**policy));
        if record.block("frameInfo").text("framePointerPolicy") == "none" {
            record.block("frameInfo").take("framePointerPolicy");
        }
    }
    let lds_bytes = record.block("machineFunctionInfo").number("ldsSize").unwrap_or(u32::MAX);
    function.document.signature.imply(
        &function.subtarget,
        lds_bytes,
        implied.block("machineFunctionInfo"),
    );
    if style == Style::Minimal {
        record.minimize(Some(&implied));
    } else {
        record.fill_from(implied);
    }
    record
}

fn update_from_model(function: &Function, record: &mut Record) {
    let mut properties = function.properties.clone();
    record.set("name", Value::text(&function.name));
    record.set("isSSA", Value::Bool(properties.is_ssa));
    record.set("tracksRegLiveness", Value::Bool(properties.tracks_liveness));
    let info = record.block("machineFunctionInfo");
    info.set("noSignedZerosFPMath", Value::Bool(properties.no_signed_zeros));
    info.set("scratchRSrcReg", Value::text(format!("${}", properties.scratch_resource)));
    for (key, flag) in mode_flags(&mut properties.mode) {
        info.block("mode").set(key, Value::Bool(*flag));
    }
}
