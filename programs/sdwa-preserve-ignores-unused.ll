; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 %s -o -
; Three values are packed by two ors. Buggy: the verifier refuses the output, and without it the product is
; lost.
define i32 @sdwa_preserve_ignores_unused(i32 %a, i32 %b, i16 %c, i16 %d, i16 %e) {
  %mixed = xor i32 %a, %b
  %top = shl i32 %mixed, 24
  %sum = add i16 %c, %d
  %sum.shifted = shl i16 %sum, 8
  %sum.wide = zext i16 %sum.shifted to i32
  %two = or i32 %top, %sum.wide
  %product = mul i16 %c, %e
  %product.shifted = shl i16 %product, 8
  %product.wide = zext i16 %product.shifted to i32
  %three = or i32 %two, %product.wide
  ret i32 %three
}
