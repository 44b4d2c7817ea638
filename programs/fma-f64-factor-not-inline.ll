; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a %s -o -
; Buggy: 1000.0 becomes a literal of V_FMAC_F64_e64, which llc's verifier refuses.
define double @fma_f64_factor_not_inline(double %x) {
  %sum = call double @llvm.fma.f64(double %x, double 1.000000e+03, double 3.000000e+00)
  ret double %sum
}
