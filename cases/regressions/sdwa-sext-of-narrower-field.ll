; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %s -o -
; The mask is listed before the shift, so it is folded first. The freeze keeps the two apart until then.
; Buggy: the byte is read with its sign extended.
define i32 @sdwa_sext_of_narrower_field(i32 %x, i32 %y, i32 inreg %mode, ptr addrspace(1) %out) {
entry:
  %skip = icmp eq i32 %mode, 7
  br i1 %skip, label %none, label %shift

mask:
  %frozen = freeze i32 %high
  %byte = and i32 %frozen, 255
  %mixed = xor i32 %byte, %y
  ret i32 %mixed

shift:
  %high = ashr i32 %x, 16
  %sum = add i32 %high, %y
  store volatile i32 %sum, ptr addrspace(1) %out
  %stop = icmp eq i32 %mode, 0
  br i1 %stop, label %none, label %mask

none:
  ret i32 0
}
