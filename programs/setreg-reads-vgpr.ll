; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %s -o -
; The new DX10_CLAMP bit is uniform, but in a VGPR. Buggy: s_setreg_b32 reads that VGPR.
define amdgpu_kernel void @setreg_reads_vgpr(ptr addrspace(3) %in) {
  %mode = load i32, ptr addrspace(3) %in
  call void @llvm.amdgcn.s.setreg(i32 513, i32 %mode)
  ret void
}

declare void @llvm.amdgcn.s.setreg(i32, i32)
