; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %s -o -
; %x is uniform, but in a VGPR. Buggy: the subtraction has an SGPR where it takes only a VGPR.
define amdgpu_kernel void @absdiff_scalar_source(ptr addrspace(1) %out, ptr addrspace(3) %in, i32 %y) {
  %x = load i32, ptr addrspace(3) %in
  %difference = sub i32 %x, %y
  %result = call i32 @llvm.abs.i32(i32 %difference, i1 false)
  store i32 %result, ptr addrspace(1) %out
  ret void
}

declare i32 @llvm.abs.i32(i32, i1)
