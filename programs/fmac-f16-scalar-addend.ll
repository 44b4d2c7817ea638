; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 -mattr=+real-true16 %s -o -
; %x is uniform, but in a VGPR. Buggy: v_fmac_f16 accumulates into the SGPR that holds %y.
define amdgpu_kernel void @fmac_f16_scalar_addend(ptr addrspace(1) %out, ptr addrspace(3) %in, half %y) {
  %x = load half, ptr addrspace(3) %in
  %result = call half @llvm.fma.f16(half %x, half %x, half %y)
  store half %result, ptr addrspace(1) %out
  ret void
}

declare half @llvm.fma.f16(half, half, half)
