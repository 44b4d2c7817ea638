//! The keys that follow from the objects on a function's stack.

use super::record::{Record, Value};

/// Works out the keys of `frameInfo` that follow from the objects, and hides those that an
/// object's type has no use for.
pub(crate) fn imply(least_alignment: u64, record: &mut Record, implied: &mut Record) {
    let is_in_memory = |object: &&Record| object.text("stack-id") == "default";
    let alignments =
        objects(record).filter(is_in_memory).filter_map(|object| object.number("alignment"));
    let alignment: u64 = alignments.fold(least_alignment, u64::max);
    implied.block("frameInfo").set("maxAlignment", Value::number(alignment));
    if record.block("frameInfo").number("maxAlignment") < Some(alignment) {
        record.block("frameInfo").take("maxAlignment");
    }

    let saves_register = |object: &Record| !object.text("callee-saved-register").is_empty();
    if objects(record).any(saves_register) {
        record.block("frameInfo").set("isCalleeSavedInfoValid", Value::Bool(true));
    }
    for object in record.items_mut("fixedStack") {
        if let Value::Record(object) = object
            && object.text("type") == "spill-slot"
        {
            object.set("isImmutable", Value::Hidden);
            object.set("isAliased", Value::Hidden);
        }
    }
}

fn objects(record: &Record) -> impl Iterator<Item = &Record> {
    record.records("stack").chain(record.records("fixedStack"))
}
