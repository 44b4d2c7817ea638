; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 -stop-after=si-fold-operands %s -o -
; The multiply doubles an integer's bits, read as a float. Buggy: it becomes mul:2 on the conversion.
define amdgpu_ps float @omod_into_int_result(float %x) "denormal-fp-math-f32"="preserve-sign" {
  %integer = fptosi float %x to i32
  %bits = bitcast i32 %integer to float
  %doubled = fmul nsz float %bits, 2.0
  ret float %doubled
}
