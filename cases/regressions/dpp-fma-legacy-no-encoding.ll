; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 %s -o -
; A factor comes from the neighbouring lane. Buggy: the instruction has no mnemonic and no encoding.
declare float @llvm.amdgcn.fma.legacy(float, float, float)
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)

define float @dpp_fma_legacy_no_encoding(i32 %x, float %y, float %z) {
  %neighbour = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 177, i32 15, i32 15, i1 true)
  %factor = bitcast i32 %neighbour to float
  %result = call float @llvm.amdgcn.fma.legacy(float %factor, float %y, float %z)
  ret float %result
}
