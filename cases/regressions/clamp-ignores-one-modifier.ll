; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %s -o -
; max(x, -x) is |x|, so a sum of -0.5 must give 0.5. Buggy: only the clamp is left, which gives 0.
define float @clamp_ignores_one_modifier(float %a, float %b) {
  %sum = fadd float %a, %b
  %negated = fneg float %sum
  %size = call float @llvm.maxnum.f32(float %sum, float %negated)
  %clamped = call float @llvm.amdgcn.fmed3.f32(float %size, float 0.0, float 1.0)
  ret float %clamped
}

declare float @llvm.maxnum.f32(float, float)
declare float @llvm.amdgcn.fmed3.f32(float, float, float)
