; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -stop-after=si-fold-operands %s -o -
; The stored word must have a zero high half. Buggy: v_fma_f16 takes the clamp, and keeps that half.
define void @modifier_keeps_high_half(half %a, half %b, half %c, ptr addrspace(1) %out) {
  %sum = call half @llvm.fma.f16(half %a, half %b, half %c)
  %floor = call half @llvm.maxnum.f16(half %sum, half 0.0)
  %clamped = call half @llvm.minnum.f16(half %floor, half 1.0)
  %bits = bitcast half %clamped to i16
  %word = zext i16 %bits to i32
  store i32 %word, ptr addrspace(1) %out
  ret void
}

declare half @llvm.fma.f16(half, half, half)
declare half @llvm.maxnum.f16(half, half)
declare half @llvm.minnum.f16(half, half)
