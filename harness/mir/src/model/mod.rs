//! The function model. A [`Function`] hands out no mutable operand, so its use lists are always right.

mod block;
mod edit;
mod entities;
mod function;
mod header;
mod instruction;
mod keys;
mod layout;
mod operand;
mod stack;
mod texts;
mod use_lists;

pub use block::{BlockData, LiveIn, Successor};
pub use entities::{Block, Inst, Slot, VReg};
pub use function::{FloatMode, Function, Properties, VRegData};
pub(crate) use header::Header;
pub use instruction::{Annotations, InstFlags, Instruction};
pub(crate) use keys::{mode_flags, observed};
pub use layout::Position;
pub use operand::{Operand, Reg, RegFlags, RegOperand};
pub use stack::StackObject;
pub use texts::Text;
