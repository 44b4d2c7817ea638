; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx908 %s -o -
; The literal must reach the AGPR through a VGPR. Buggy: v_accvgpr_write reads it from an SGPR.
; The empty inline assembly is how a matrix kernel pins a value to an AGPR.
define i32 @sgpr_literal_copied_to_agpr() {
  %uniform = call i32 @llvm.amdgcn.readfirstlane.i32(i32 1000)
  %pinned = call i32 asm "", "=a,0"(i32 %uniform)
  ret i32 %pinned
}

declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
