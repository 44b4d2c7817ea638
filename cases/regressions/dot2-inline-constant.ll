; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 %s -o -
; Only the low half of %x counts. Buggy: (1.0, 0) becomes the inline 1.0, which fills both halves.
define half @dot2_inline_constant(<2 x half> %x, half %sum) {
  %dot = call half @llvm.amdgcn.fdot2.f16.f16(<2 x half> <half 1.0, half 0.0>, <2 x half> %x, half %sum)
  ret half %dot
}

declare half @llvm.amdgcn.fdot2.f16.f16(<2 x half>, <2 x half>, half)
