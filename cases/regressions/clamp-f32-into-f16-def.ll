; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 -stop-after=si-fold-operands %s -o -
; The clamp reads a half's bits as a float. Buggy: it moves onto the conversion, and clamps the half.
define amdgpu_ps float @clamp_f32_into_f16_def(float %x) {
  %half = fptrunc float %x to half
  %low = bitcast half %half to i16
  %word = zext i16 %low to i32
  %bits = bitcast i32 %word to float
  %clamped = call float @llvm.amdgcn.fmed3.f32(float %bits, float 0.0, float 1.0)
  ret float %clamped
}

declare float @llvm.amdgcn.fmed3.f32(float, float, float)
