; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 %s -o -
; Two selects are packed into bytes 3 and 1. Buggy: both choose by %q.
define i32 @sdwa_preserve_moves_past_vcc(i32 %a, i32 %b, i16 %c, i16 %d, i1 %p, i1 %q) {
  %first = select i1 %p, i32 %a, i32 %b
  %byte3 = shl i32 %first, 24
  %second = select i1 %q, i16 %c, i16 %d
  %shifted = shl i16 %second, 8
  %byte1 = zext i16 %shifted to i32
  %packed = or i32 %byte3, %byte1
  ret i32 %packed
}
