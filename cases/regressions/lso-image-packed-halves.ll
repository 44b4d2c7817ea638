; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030 %s -o -
; Red minus green. Buggy: one load puts both in v0, and v1 is subtracted.
define amdgpu_ps half @lso_image_packed_halves(<8 x i32> inreg %image, i32 %x) {
  %red = call half @llvm.amdgcn.image.load.1d.f16.i32(i32 1, i32 %x, <8 x i32> %image, i32 0, i32 0)
  %green = call half @llvm.amdgcn.image.load.1d.f16.i32(i32 2, i32 %x, <8 x i32> %image, i32 0, i32 0)
  %difference = fsub half %red, %green
  ret half %difference
}

declare half @llvm.amdgcn.image.load.1d.f16.i32(i32, i32, <8 x i32>, i32, i32)
