//! Facts about the AMDGPU target, as LLVM 22.1 describes it.
