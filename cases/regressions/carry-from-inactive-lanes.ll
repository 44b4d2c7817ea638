; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %s -o -
; With %n = 8 and %f = 2.0 the result is %x. Buggy: it is %x + 1 unless all 64 lanes are on.
define amdgpu_kernel void @carry_from_inactive_lanes(ptr addrspace(1) %out, i32 %x, i32 %n, float %f) {
  %many = icmp ugt i32 %n, 7
  %large = fcmp ogt float %f, 1.0
  %either = xor i1 %many, %large
  %step = zext i1 %either to i32
  %sum = add i32 %x, %step
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
