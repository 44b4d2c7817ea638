; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1250 %s -o -
; The two factors are the halves of a 64-bit address. Buggy: it becomes one 32-bit literal for both.
@table = external hidden addrspace(1) global [64 x i32]

define <2 x float> @global_into_packed_f32(<2 x float> %x) {
  %address = ptrtoint ptr addrspace(1) @table to i64
  %halves = bitcast i64 %address to <2 x float>
  %product = fmul <2 x float> %x, %halves
  ret <2 x float> %product
}
