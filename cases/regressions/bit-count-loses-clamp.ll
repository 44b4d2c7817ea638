; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=tonga %s -o -
; A sum of 0 has 64 leading zeros. Buggy: the add that joins the counts of the halves cannot saturate,
; so -1 + 32 wraps and the result is 31.
define i64 @bit_count_loses_clamp(double inreg %x) {
  %sum = fadd double %x, 1.0
  %bits = bitcast double %sum to i64
  %zeros = call i64 @llvm.ctlz.i64(i64 %bits, i1 false)
  ret i64 %zeros
}

declare i64 @llvm.ctlz.i64(i64, i1)
