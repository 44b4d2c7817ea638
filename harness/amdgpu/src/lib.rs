//! Facts about the AMDGPU target, as LLVM describes it: opcodes, registers, classes and GPUs.
//!
//! The facts come from `tables/`, which `harness/scripts/extract-tables` generates and the build
//! script turns into statics. This crate knows no instruction or function, only their kinds.

mod class;
mod flags;
mod inline_constant;
mod intrinsic;
mod name_hash;
mod opcode;
mod operand;
mod packed;
mod register;
mod subregister;
mod subtarget;

pub use class::RegClass;
pub use flags::{OpcodeFlags, SourceModifiers};
pub use intrinsic::intrinsic_base_name;
pub use opcode::{Opcode, Relation, op};
pub use operand::{Constants, OperandInfo, OperandKind, OperandName, ValueType};
pub use register::{PhysReg, RegFile, RegMask};
pub use subregister::SubReg;
pub use subtarget::{Feature, Generation, Subtarget};

/// The LLVM release that the tables come from, as `major.minor`.
pub const LLVM_VERSION: &str = env!("TABLES_LLVM_VERSION");
