; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100 -mattr=+real-true16 %s -o -
; Buggy: V_FMAMK_F16 reads the low half of a VGPR that may lie beyond the first 128.
define amdgpu_vs half @fmamk_f16_subreg_class(half inreg %x, i1 %again) {
entry:
  %least = call half @llvm.minnum.f16(half 0xH0000, half %x)
  br label %loop

loop:
  %sum = phi half [ 0xH0000, %entry ], [ %next, %loop ]
  %next = call half @llvm.fma.f16(half %least, half 0xH4900, half %sum)
  br i1 %again, label %loop, label %exit

exit:
  ret half %sum
}
