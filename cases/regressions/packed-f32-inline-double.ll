; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 %s -o -
; The addend is (0, 2.0), which the lane read keeps as one 64-bit constant. Buggy: it is taken for the
; inline double 2.0, and 0 is added to both elements.
define <2 x float> @packed_f32_inline_double(<2 x float> %x) {
  %bits = call i64 @llvm.amdgcn.readfirstlane.i64(i64 u0x4000000000000000)
  %pair = bitcast i64 %bits to <2 x float>
  %sum = fadd <2 x float> %x, %pair
  ret <2 x float> %sum
}

declare i64 @llvm.amdgcn.readfirstlane.i64(i64)
