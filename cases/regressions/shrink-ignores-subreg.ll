; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1250 %s -o -
; Only the high half of the address counts. Buggy: the xor gets the whole address as its literal.
@table = external hidden addrspace(1) global [64 x i32]

define i32 @shrink_ignores_subreg(i32 %x) {
  %address = ptrtoint ptr addrspace(1) @table to i64
  %shifted = lshr i64 %address, 32
  %high = trunc i64 %shifted to i32
  %mixed = xor i32 %high, %x
  ret i32 %mixed
}
