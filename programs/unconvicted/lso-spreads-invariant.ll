; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 %s -o -
; %to may be the second word of %pair. Buggy: the scheduler puts the merged load before the store.
define i32 @lso_spreads_invariant(ptr addrspace(1) align 4 dereferenceable(8) %pair, ptr addrspace(1) %to, ptr addrspace(1) %from) #0 {
  %new = load i32, ptr addrspace(1) %from
  store i32 %new, ptr addrspace(1) %to
  %second = getelementptr i8, ptr addrspace(1) %pair, i64 4
  %changing = load i32, ptr addrspace(1) %second
  %fixed = load i32, ptr addrspace(1) %pair, !invariant.load !0
  %sum = add i32 %fixed, %changing
  ret i32 %sum
}

attributes #0 = { noimplicitfloat }

!0 = !{}
