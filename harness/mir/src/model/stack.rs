//! The objects on a function's stack.

use super::{Function, Operand};
use crate::document::schema::STACK_OBJECT;
use crate::document::{Record, Value};

/// What an [`Operand::FrameIndex`] refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StackObject<'a> {
    /// That of its `alloca`, or empty.
    pub name: &'a str,
    /// In bytes; 0 if only known at run time.
    pub size: u64,
    pub alignment: u64,
    pub offset: i64,
    /// Its place in the block of local objects, once it has one.
    pub local_offset: Option<i64>,
}

impl Function {
    /// Adds an object to the stack, and gives the operand for its address.
    pub fn add_stack_object(&mut self, size: u64, alignment: u64) -> Operand {
        let index = self.document.record.items("stack").len() as i32;
        let mut object = Record::new(STACK_OBJECT);
        object.set("id", Value::number(index));
        object.set("size", Value::number(size));
        object.set("alignment", Value::number(alignment));
        self.document.record.push("stack", Value::Record(object));
        Operand::FrameIndex(index)
    }

    pub fn stack_object(&self, frame_index: i32) -> Option<StackObject<'_>> {
        let is_fixed = frame_index < 0;
        let objects = self.document.record.items(if is_fixed { "fixedStack" } else { "stack" });
        let Value::Record(object) =
            objects.get(usize::try_from(self.stack_object_number(frame_index)).ok()?)?
        else {
            return None;
        };
        Some(StackObject {
            name: if is_fixed { "" } else { object.text("name") },
            size: object.number("size").unwrap_or(0),
            alignment: object.number("alignment")?,
            offset: object.number("offset")?,
            local_offset: if is_fixed { None } else { object.number("local-offset") },
        })
    }

    /// Whether it is a kernel or a shader. Its stack starts at 0, so frame indices become constants.
    pub fn is_entry_function(&self) -> bool {
        let info = self.document.record.get("machineFunctionInfo");
        matches!(info, Some(Value::Record(info)) if info.flag("isEntryFunction") == Some(true))
    }

    /// How many bytes of local memory it has, not counting any that are sized at launch.
    pub fn lds_size(&self) -> u32 {
        match self.document.record.get("machineFunctionInfo") {
            Some(Value::Record(info)) => info.number("ldsSize").unwrap_or(0),
            _ => 0,
        }
    }

    /// The N of `%stack.N` or `%fixed-stack.N`.
    pub(crate) fn stack_object_number(&self, frame_index: i32) -> i32 {
        if frame_index < 0 {
            frame_index + self.document.record.items("fixedStack").len() as i32
        } else {
            frame_index
        }
    }
}
