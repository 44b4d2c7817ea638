; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 %s -o -
; The divisor is the bits of a stack address, and v_div_scale must read it twice from one register.
; Buggy: each source gets a register of its own, and llc stops at the instruction.
define float @frame_index_into_div_scale(float %x) {
  %slot = alloca i32, addrspace(5)
  %address = ptrtoint ptr addrspace(5) %slot to i32
  %bits = bitcast i32 %address to float
  %quotient = fdiv float %x, %bits
  ret float %quotient
}
