; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx90a %s -o -
; Buggy: the first copy gets the offset -32, so it lands 32 bytes before %first.
define void @lso_offset_moves_lds_address(ptr addrspace(1) %from, ptr addrspace(3) inreg %first, ptr addrspace(3) inreg %second) {
  %a = getelementptr i8, ptr addrspace(1) %from, i64 16
  %b = getelementptr i8, ptr addrspace(1) %from, i64 48
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %a, ptr addrspace(3) %first, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %b, ptr addrspace(3) %second, i32 4, i32 0, i32 0)
  ret void
}

declare void @llvm.amdgcn.global.load.lds(ptr addrspace(1), ptr addrspace(3), i32, i32, i32)
