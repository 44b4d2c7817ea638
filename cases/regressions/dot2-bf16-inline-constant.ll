; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 %s -o -
; Only the low half of %x counts. Buggy: (1.0, 0) becomes the inline 1.0, which fills both halves.
define float @dot2_bf16_inline_constant(<2 x bfloat> %x, float %sum) {
  %dot = call float @llvm.amdgcn.fdot2.f32.bf16(<2 x bfloat> <bfloat 1.0, bfloat 0.0>, <2 x bfloat> %x, float %sum, i1 false)
  ret float %dot
}

declare float @llvm.amdgcn.fdot2.f32.bf16(<2 x bfloat>, <2 x bfloat>, float, i1)
