; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250 %s -o -
; 1.0 must be added to both halves. Buggy: it becomes an inline constant, which this GPU supplies in the
; high half, while the add reads the low one.
define <2 x bfloat> @bf16_inline_in_high_half(<2 x bfloat> %x) {
  %sum = fadd <2 x bfloat> %x, <bfloat 1.0, bfloat 1.0>
  ret <2 x bfloat> %sum
}
