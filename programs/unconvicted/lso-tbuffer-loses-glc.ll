; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030 %s -o -
; The second load asks for glc. Buggy: one load without it reads both words.
define amdgpu_ps float @lso_tbuffer_loses_glc(<4 x i32> inreg %buffer) {
  %cached = call float @llvm.amdgcn.raw.tbuffer.load.f32(<4 x i32> %buffer, i32 0, i32 0, i32 22, i32 0)
  %fresh = call float @llvm.amdgcn.raw.tbuffer.load.f32(<4 x i32> %buffer, i32 4, i32 0, i32 22, i32 1)
  %sum = fadd float %cached, %fresh
  ret float %sum
}

declare float @llvm.amdgcn.raw.tbuffer.load.f32(<4 x i32>, i32, i32, i32, i32)
