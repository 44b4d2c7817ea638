; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100 %s -o -
; Stores three halves, in format 13 (16_FLOAT). Buggy: a fourth, at byte 6, is overwritten.
define amdgpu_ps void @lso_tbuffer_stores_fourth(<4 x i32> inreg %buffer, float %x, float %y, float %z) {
  call void @llvm.amdgcn.raw.tbuffer.store.f32(float %x, <4 x i32> %buffer, i32 0, i32 0, i32 13, i32 0)
  call void @llvm.amdgcn.raw.tbuffer.store.f32(float %y, <4 x i32> %buffer, i32 2, i32 0, i32 13, i32 0)
  call void @llvm.amdgcn.raw.tbuffer.store.f32(float %z, <4 x i32> %buffer, i32 4, i32 0, i32 13, i32 0)
  ret void
}

declare void @llvm.amdgcn.raw.tbuffer.store.f32(float, <4 x i32>, i32, i32, i32, i32)
