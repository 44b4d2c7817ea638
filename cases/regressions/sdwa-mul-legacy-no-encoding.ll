; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a %s -o -
; A factor is the high word of x. Buggy: the multiply gets an SDWA form, which this GPU lacks.
declare float @llvm.amdgcn.fmul.legacy(float, float)

define float @sdwa_mul_legacy_no_encoding(i32 %x, float %y) {
  %high = lshr i32 %x, 16
  %factor = bitcast i32 %high to float
  %product = call float @llvm.amdgcn.fmul.legacy(float %factor, float %y)
  ret float %product
}
