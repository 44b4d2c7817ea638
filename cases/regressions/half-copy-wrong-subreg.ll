; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -mattr=+real-true16 %s -o -
; The stored word's high bytes come from %x. Buggy: a copy of the constant's zero high half loses its
; index, so 0x8383 is or-ed into them.
define void @half_copy_wrong_subreg(ptr addrspace(1) %out, <4 x i8> %x) {
  %negated = sub <4 x i8> zeroinitializer, %x
  %bytes = shufflevector <4 x i8> %negated, <4 x i8> <i8 -125, i8 -125, i8 -125, i8 -125>, <4 x i32> <i32 5, i32 4, i32 0, i32 1>
  store <4 x i8> %bytes, ptr addrspace(1) %out
  ret void
}
