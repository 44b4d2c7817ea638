; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100 %s -o -
; Format 22 (32_FLOAT) has no second component, so %y is 0. Buggy: it is the word at byte 4.
define amdgpu_ps float @lso_tbuffer_ignores_count(<4 x i32> inreg %buffer) {
  %pair = call <2 x float> @llvm.amdgcn.raw.tbuffer.load.v2f32(<4 x i32> %buffer, i32 0, i32 0, i32 22, i32 0)
  %z = call float @llvm.amdgcn.raw.tbuffer.load.f32(<4 x i32> %buffer, i32 8, i32 0, i32 22, i32 0)
  %y = extractelement <2 x float> %pair, i32 1
  %sum = fadd float %y, %z
  ret float %sum
}

declare float @llvm.amdgcn.raw.tbuffer.load.f32(<4 x i32>, i32, i32, i32, i32)
declare <2 x float> @llvm.amdgcn.raw.tbuffer.load.v2f32(<4 x i32>, i32, i32, i32, i32)
