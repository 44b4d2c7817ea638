; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030 %s -o -
; Reads two words from one of two 4 GiB banks, and gives 0 for a word past the bank's end.
; Buggy: %u and %v no longer choose the bank.
define i32 @lso_rebase_other_carry(i32 %low, i32 %bank, i32 %u, i32 %v) {
  %next = icmp ult i32 %u, %v
  %step = zext i1 %next to i32
  %high = add i32 %bank, %step
  %sum.a = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %low, i32 8192)
  %sum.b = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %low, i32 8448)
  %low.a = extractvalue { i32, i1 } %sum.a, 0
  %low.b = extractvalue { i32, i1 } %sum.b, 0
  %past.a = extractvalue { i32, i1 } %sum.a, 1
  %past.b = extractvalue { i32, i1 } %sum.b, 1
  %pair = insertelement <2 x i32> poison, i32 %high, i32 1
  %pair.a = insertelement <2 x i32> %pair, i32 %low.a, i32 0
  %pair.b = insertelement <2 x i32> %pair, i32 %low.b, i32 0
  %bits.a = bitcast <2 x i32> %pair.a to i64
  %bits.b = bitcast <2 x i32> %pair.b to i64
  %at.a = inttoptr i64 %bits.a to ptr addrspace(1)
  %at.b = inttoptr i64 %bits.b to ptr addrspace(1)
  %a = load i32, ptr addrspace(1) %at.a
  %b = load i32, ptr addrspace(1) %at.b
  %kept.a = select i1 %past.a, i32 0, i32 %a
  %kept.b = select i1 %past.b, i32 0, i32 %b
  %both = xor i32 %kept.a, %kept.b
  ret i32 %both
}

declare { i32, i1 } @llvm.uadd.with.overflow.i32(i32, i32)
