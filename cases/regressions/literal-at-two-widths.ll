; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 %s -o -
; 1000 is read as 32 bits and as 64, which fills the constant bus, so %bytes must go in VGPRs.
; Buggy: it stays in SGPRs, and the assembler refuses the instruction.
define i64 @literal_at_two_widths(i64 inreg %bytes) {
  %sums = call i64 @llvm.amdgcn.mqsad.pk.u16.u8(i64 %bytes, i32 1000, i64 1000)
  ret i64 %sums
}

declare i64 @llvm.amdgcn.mqsad.pk.u16.u8(i64, i32, i64)
