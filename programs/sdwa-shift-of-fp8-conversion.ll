; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 %s -o -
; The bits of a converted FP8 value are shifted left. Buggy: llc crashes.
declare float @llvm.amdgcn.cvt.f32.fp8(i32, i32)

define i32 @sdwa_shift_of_fp8_conversion(i32 %x) {
  %value = call float @llvm.amdgcn.cvt.f32.fp8(i32 %x, i32 0)
  %bits = bitcast float %value to i32
  %shifted = shl i32 %bits, 16
  ret i32 %shifted
}
