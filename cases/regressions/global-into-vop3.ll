; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1250 %s -o -
; The table's 64-bit address must go in registers. Buggy: it becomes the literal of v_lshl_add_u64,
; which has room for 32 bits.
@table = external hidden addrspace(1) global [64 x i32]

define ptr addrspace(1) @global_into_vop3(i64 %index) {
  %element = getelementptr i32, ptr addrspace(1) @table, i64 %index
  ret ptr addrspace(1) %element
}
