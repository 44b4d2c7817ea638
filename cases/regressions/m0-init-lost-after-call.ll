; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx803 %s -o -
; @pick leaves its index in M0. Buggy: M0 is not set again, so the load from LDS is out of bounds.
define internal i32 @pick(<16 x i32> %table, i32 %index) noinline {
  %same = call i32 @llvm.amdgcn.readfirstlane(i32 %index)
  %element = extractelement <16 x i32> %table, i32 %same
  ret i32 %element
}

define i32 @m0_init_lost_after_call(ptr addrspace(3) %to, ptr addrspace(3) %from, <16 x i32> %table, i32 %index) {
  store i32 1, ptr addrspace(3) %to
  %picked = call i32 @pick(<16 x i32> %table, i32 %index)
  %word = load volatile i32, ptr addrspace(3) %from
  %sum = add i32 %picked, %word
  ret i32 %sum
}

declare i32 @llvm.amdgcn.readfirstlane(i32)
