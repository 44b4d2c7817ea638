; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %s -o -
; Both values are uniform, but in VGPRs. Buggy: s_not_b64 reads one of them.
define amdgpu_kernel void @xnor_leaves_scalar_not(ptr addrspace(1) %out, ptr addrspace(3) %in, ptr addrspace(3) %other) {
  %x = load i64, ptr addrspace(3) %in
  %y = load i64, ptr addrspace(3) %other
  %unlike = xor i64 %x, %y
  %result = xor i64 %unlike, -1
  store i64 %result, ptr addrspace(1) %out
  ret void
}
