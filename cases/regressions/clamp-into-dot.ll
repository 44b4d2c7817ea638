; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 %s -o -
; The result must lie between 0 and 1. Buggy: the clamp moves onto the dot product, which ignores it.
define float @clamp_into_dot(<2 x half> %a, <2 x half> %b, float %sum) {
  %dot = call float @llvm.amdgcn.fdot2(<2 x half> %a, <2 x half> %b, float %sum, i1 false)
  %clamped = call float @llvm.amdgcn.fmed3.f32(float %dot, float 0.0, float 1.0)
  ret float %clamped
}

declare float @llvm.amdgcn.fdot2(<2 x half>, <2 x half>, float, i1)
declare float @llvm.amdgcn.fmed3.f32(float, float, float)
