; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 %s -o -
; A factor is the high word of x. Buggy: llc stops with an illegal instruction.
declare float @llvm.amdgcn.fma.legacy(float, float, float)

define float @sdwa_fmac_legacy(i32 %x, float %y, float %z) {
  %high = lshr i32 %x, 16
  %factor = bitcast i32 %high to float
  %result = call float @llvm.amdgcn.fma.legacy(float %factor, float %y, float %z)
  ret float %result
}
