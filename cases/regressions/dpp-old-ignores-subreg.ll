; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a %s -o -
; The lanes of the fourth bank get y & 0xffffffff. Buggy: they get all of y.
declare i64 @llvm.amdgcn.update.dpp.i64(i64, i64, i32, i32, i32, i1)

define i64 @dpp_old_ignores_subreg(i64 %x, i64 %y) {
  %shared = call i64 @llvm.amdgcn.update.dpp.i64(i64 4294967295, i64 %x, i32 337, i32 15, i32 7, i1 false)
  %masked = and i64 %shared, %y
  ret i64 %masked
}
