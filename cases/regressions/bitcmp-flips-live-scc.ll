; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 %s -o -
; The two conditions are opposite. Buggy: both selects follow the second.
define amdgpu_ps i32 @bitcmp_flips_live_scc(i32 inreg %flags, i32 inreg %a, i32 inreg %b, i32 inreg %c, i32 inreg %d) {
  %bit = and i32 %flags, 4
  %set = icmp sgt i32 %bit, 0
  %clear = icmp eq i32 %bit, 0
  %first = select i1 %set, i32 %a, i32 %b
  %second = select i1 %clear, i32 %c, i32 %d
  %difference = sub i32 %first, %second
  ret i32 %difference
}
