; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 %s -o -
; Each lane must add its own %a. Buggy: the sources are swapped to make room for the SGPR, so it adds
; its neighbour's.
define i32 @dpp_commuted(i32 %a, i32 %b, i32 inreg %uniform) {
  %neighbour = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %uniform, i32 177, i32 15, i32 15, i1 true)
  %partial = add i32 %neighbour, %a
  %sum = add i32 %partial, %b
  ret i32 %sum
}

declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)
