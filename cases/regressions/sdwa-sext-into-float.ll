; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %s -o -
; A negative x gives the bits of a NaN, so the product is a NaN. Buggy: the sign is not extended.
define float @sdwa_sext_into_float(i32 %x, float %y) {
  %high = ashr i32 %x, 16
  %bits = bitcast i32 %high to float
  %product = fmul float %bits, %y
  ret float %product
}
