; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a %s -o -
; A 64-bit value is shared and stored, and its low half is used again. Buggy: the stored low half is never
; written.
declare i64 @llvm.amdgcn.update.dpp.i64(i64, i64, i32, i32, i32, i1)

define i32 @dpp_tuple_loses_half(i64 %x, i32 %y, ptr addrspace(1) %out) {
  %shared = call i64 @llvm.amdgcn.update.dpp.i64(i64 0, i64 %x, i32 337, i32 15, i32 15, i1 true)
  store i64 %shared, ptr addrspace(1) %out
  %low = trunc i64 %shared to i32
  %mixed = xor i32 %low, %y
  ret i32 %mixed
}
