; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel %s -o -
; A width of 32 counts as 0, so the result is y, as SelectionDAG has it. Buggy: it is x ^ y.
declare i32 @llvm.amdgcn.ubfe.i32(i32, i32, i32)

define i32 @sdwa_field_of_width_32(i32 %x, i32 %y) {
  %field = call i32 @llvm.amdgcn.ubfe.i32(i32 %x, i32 0, i32 32)
  %mixed = xor i32 %field, %y
  ret i32 %mixed
}
