; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a %s -o -
; An integer is shared along the row and converted to a double. Buggy: llc's verifier refuses the output.
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)

define double @dpp_old_narrower_than_result(i32 %x) {
  %shared = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 337, i32 15, i32 15, i1 true)
  %wide = sitofp i32 %shared to double
  ret double %wide
}
