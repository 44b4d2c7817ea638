; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -global-isel %s -o -
; The second element is shared along the row. Buggy: the first is.
declare i64 @llvm.amdgcn.update.dpp.i64(i64, i64, i32, i32, i32, i1)

define i64 @dpp_split_ignores_subreg(ptr addrspace(1) %in) {
  %pair = load volatile <2 x i64>, ptr addrspace(1) %in
  %second = extractelement <2 x i64> %pair, i32 1
  %shared = call i64 @llvm.amdgcn.update.dpp.i64(i64 0, i64 %second, i32 337, i32 15, i32 15, i1 true)
  ret i64 %shared
}
