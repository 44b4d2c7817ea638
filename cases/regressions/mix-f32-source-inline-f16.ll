; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 %s -o -
; The addend is the denormal float with the bits 0x4000. Buggy: v_fma_mix_f32 gets the inline 2.0.
define float @mix_f32_source_inline_f16(half %a, float %b) {
  %wide = fpext half %a to float
  %sum = call float @llvm.fma.f32(float %wide, float %b, float 0x3780000000000000)
  ret float %sum
}

declare float @llvm.fma.f32(float, float, float)
