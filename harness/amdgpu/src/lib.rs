//! Facts about the AMDGPU target, as LLVM describes it: opcodes, registers, classes and GPUs.
//!
//! The facts come from `tables/`, which has a folder for each release. `harness/scripts/extract-tables`
//! generates one, and the build script turns them into statics. A name means the same in every
//! release, and a [`Release`] says what it stands for there. This crate knows no instruction or
//! function, only their kinds.

mod class;
mod desc;
mod flags;
mod inline_constant;
mod instruction_sets;
mod lookup;
mod name_hash;
mod older;
mod opcode;
mod operand;
mod packed;
mod processor;
mod register;
mod release;
mod subregister;
mod subtarget;
mod unknown;

pub use class::{RegClass, RegisterInfo};
pub use desc::{InstrDesc, Relation};
pub use flags::{OpcodeFlags, SourceModifiers};
pub use opcode::{Opcode, op};
pub use operand::{Constants, OperandInfo, OperandKind, OperandName, ValueType};
pub use processor::{Feature, architecture_of_gpu, gpu_in_triple, is_amdgpu_triple};
pub use register::{PhysReg, RegFile, RegMask};
pub use release::{Change, Release, intrinsic_base_name};
pub use subregister::SubReg;
pub use subtarget::{Generation, Subtarget};

/// The default release, as `major.minor`.
pub const LLVM_VERSION: &str = env!("TABLES_LLVM_VERSION");
