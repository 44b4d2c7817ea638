; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %s -o -
; The first lane of a row has no neighbour, and multiplies by 1. Buggy: its result is y, with the high byte.
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)

define i32 @dpp_mul24_identity(i32 %x, i32 %y) {
  %neighbour = call i32 @llvm.amdgcn.update.dpp.i32(i32 1, i32 %x, i32 273, i32 15, i32 15, i1 false)
  %a = and i32 %neighbour, 16777215
  %b = and i32 %y, 16777215
  %product = mul i32 %a, %b
  ret i32 %product
}
