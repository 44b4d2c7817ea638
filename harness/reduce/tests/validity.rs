//! Every candidate is valid input: llc's own verifier says so.

use std::io::{Seek, Write};
use std::process::Command;

use difftest_amdgpu::Subtarget;
use difftest_generate::{Generator, print_module};
use difftest_mir::ReadOptions;
use difftest_reduce::Search;

const SEEDS: u64 = 3;

/// Reduces `mir` while it has each of `kept`, and has llc verify all that was offered on the way.
#[track_caller]
fn assert_all_valid(mir: &str, name: &str, cpu: &str, kept: &[&str]) {
    let mut search = Search::new(mir, name, &ReadOptions { cpu, ..ReadOptions::default() });
    let mut offered = Vec::new();
    while let Some(batch) = search.next_batch() {
        offered.extend(batch.documents());
        let first =
            batch.candidates().position(|it| kept.iter().all(|text| it.mir().contains(text)));
        search.answer(batch, first);
    }
    assert!(offered.len() > 1);
    let names = (0..offered.len()).map(|at| format!("  define void @f{at}() {{ ret void }}\n"));
    let globals = "  @lds = external global i32\n  @table = external global i32\n";
    let mut module = format!("--- |\n{globals}{}...\n", names.collect::<String>());
    for (at, document) in offered.iter().enumerate() {
        let rest = document.splitn(3, '\n').last().unwrap();
        module += &format!("---\nname: f{at}\n{rest}");
    }
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(module.as_bytes()).unwrap();
    input.rewind().unwrap();
    let llc = Command::new(std::env::var("DIFFTEST_LLC").unwrap_or_else(|_| "llc-22".into()))
        .args(["-mtriple=amdgcn", "-mcpu", cpu, "-run-pass=none", "-verify-machineinstrs"])
        .args(["-x", "mir", "-", "-filetype=null"])
        .env("LLVM_DISABLE_SYMBOLIZATION", "1")
        .stdin(input)
        .output()
        .expect("the tests need llc-22 on PATH, or DIFFTEST_LLC");
    assert!(llc.status.success(), "{name}: {}", String::from_utf8_lossy(&llc.stderr));
}

#[test]
fn of_generated_functions() {
    for cpu in ["gfx803", "gfx90a", "gfx1200"] {
        let generator = Generator::new(Subtarget::new("amdgcn", cpu, ""));
        for seed in 0..SEEDS {
            let function = generator.generate(seed);
            let opcodes = function.all_insts().map(|inst| function[inst].opcode.name());
            let kept: Vec<&str> = opcodes.skip(2).step_by(7).collect();
            assert_all_valid(&print_module([&function]), &function.name, cpu, &kept);
        }
    }
}

#[test]
fn of_a_function_with_calls() {
    let call = |result: u32| {
        format!(
            "    ADJCALLSTACKUP 0, 0, implicit-def dead $scc, implicit-def $sgpr32, implicit $sgpr32
    $vgpr0 = COPY %1
    $sgpr30_sgpr31 = SI_CALL %0, @table, csr_amdgpu, implicit $vgpr0, implicit-def $vgpr0
    ADJCALLSTACKDOWN 0, 0, implicit-def dead $scc, implicit-def $sgpr32, implicit $sgpr32
    %{result}:vgpr_32 = COPY $vgpr0\n"
        )
    };
    let mir = format!(
        "--- |
  @table = external global i32
  define void @f() {{ ret void }}
...
---
name: f
tracksRegLiveness: true
frameInfo:
  adjustsStack: true
machineFunctionInfo:
  stackPtrOffsetReg: '$sgpr32'
body: |
  bb.0:
    liveins: $sgpr4_sgpr5, $vgpr0
    %0:sreg_64 = COPY $sgpr4_sgpr5
    %1:vgpr_32 = COPY $vgpr0
{}{}    %4:vgpr_32 = V_XOR_B32_e32 %2, %3, implicit $exec
    $vgpr0 = COPY %4
    SI_RETURN implicit $vgpr0
...\n",
        call(2),
        call(3)
    );
    assert_all_valid(&mir, "f", "gfx900", &["ADJCALLSTACKDOWN", "SI_CALL", "V_XOR"]);
}

#[test]
fn of_instructions_that_need_more_than_their_opcode_lists() {
    let mir = "--- |
  @table = external global i32
  define void @f() { ret void }
...
---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $vgpr0, $sgpr0_sgpr1_sgpr2_sgpr3_sgpr4_sgpr5_sgpr6_sgpr7
    %0:vgpr_32 = COPY $vgpr0
    %1:sgpr_256 = COPY $sgpr0_sgpr1_sgpr2_sgpr3_sgpr4_sgpr5_sgpr6_sgpr7
    %2:vreg_128 = IMAGE_LOAD_V4_V1 %0, %1, 15, 0, 0, 0, 0, 0, 0, 0, implicit $exec :: (load (s128) from @table + 16)
    $m0 = S_MOV_B32 1
    %3:vgpr_32 = V_MOVRELS_B32_e32 %2.sub0, implicit $m0, implicit $exec, implicit %2
    S_ENDPGM 0, implicit %3
...
";
    assert_all_valid(mir, "f", "gfx803", &["IMAGE_LOAD", "V_MOVRELS"]);
}
