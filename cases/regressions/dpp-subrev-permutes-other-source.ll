; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 %s -o -
; The result is %b minus the neighbour's %a. Buggy: it becomes v_subrev with DPP, which permutes %b.
define i32 @dpp_subrev_permutes_other_source(i32 %a, i32 %b) {
  %neighbour = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %a, i32 177, i32 15, i32 15, i1 true)
  %difference = sub i32 %b, %neighbour
  ret i32 %difference
}

declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)
