; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 %s -o -
; The sum's low half is moved up, read as a float and doubled. Buggy: the shift becomes the add's SDWA
; selection and the multiply its mul:2, so the sum is doubled before the shift.
define amdgpu_ps float @modifier_into_partial_write(float %a, float %b) "denormal-fp-math"="preserve-sign" {
  %sum = fadd float %a, %b
  %word = bitcast float %sum to i32
  %shifted = shl i32 %word, 16
  %bits = bitcast i32 %shifted to float
  %doubled = fmul nsz float %bits, 2.0
  ret float %doubled
}
