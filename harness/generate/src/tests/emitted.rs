//! What our verifier passes, before the rest of llc's pipeline and the assembler.

use super::{
    GPUS, assembler_errors, generator, is_only_unreadable, run, scale, with_literals_for_addresses,
};
use crate::print_module;
use difftest_amdgpu::{Feature, OpcodeFlags};
use difftest_check::verify;
use difftest_mir::{Function, Module, Operand, ReadOptions};
use std::collections::BTreeMap;

type Gpu = (&'static str, &'static str);

/// The passes that are switched off rewrite operands too, and have faults of their own.
const REST: [&str; 5] = [
    "-start-after=si-fold-operands",
    "-amdgpu-sdwa-peephole=0",
    "-amdgpu-dpp-combine=0",
    "-amdgpu-enable-pre-ra-optimizations=0",
    "-x=mir",
];

/// Instruction selection chooses these registers, and frame lowering needs them.
fn with_frame_registers(module: &str) -> String {
    const INFO: &str = "machineFunctionInfo:\n";
    let complete = |document: &str| {
        let mut keys =
            format!("{INFO}  frameOffsetReg: '$sgpr33'\n  stackPtrOffsetReg: '$sgpr32'\n");
        if !document.contains("scratchRSrcReg") {
            keys += "  scratchRSrcReg: '$sgpr96_sgpr97_sgpr98_sgpr99'\n";
        }
        match document.contains(INFO) {
            true => document.replace(INFO, &keys),
            false => document.replace("body:", &(keys + "body:")),
        }
    };
    module.split_inclusive("\n...\n").map(complete).collect()
}

/// A scratch access to a frame index, in a function whose stack is reached through a buffer.
fn mixes_stacks(function: &Function) -> bool {
    let mut scratch = function.all_insts().filter(|&it| function[it].is(OpcodeFlags::FLAT_SCRATCH));
    !function.subtarget.has(Feature::named("architected-flat-scratch"))
        && scratch
            .any(|it| function[it].operands.iter().any(|it| matches!(it, Operand::FrameIndex(_))))
}

/// Why each function that cannot be emitted cannot be, by its name.
fn failures(gpu: Gpu, functions: &[&Function]) -> BTreeMap<String, String> {
    let mut failures = BTreeMap::new();
    if functions.is_empty() {
        return failures;
    }
    let module = with_frame_registers(&print_module(functions.iter().copied()));
    let (assembly, errors) = run("llc-22", gpu, &REST, &module);
    if !errors.is_empty() {
        if let [only] = functions {
            return [(only.name.clone(), errors.lines().take(4).collect())].into();
        }
        let halves = functions.chunks(functions.len().div_ceil(2));
        return halves.flat_map(|half| self::failures(gpu, half)).collect();
    }
    let assembly = with_literals_for_addresses(&assembly);
    let lines: Vec<&str> = assembly.lines().collect();
    let errors = run("llvm-mc-22", gpu, &["-filetype=null"], &assembly).1;
    for (at, error) in assembler_errors(&errors).filter(|it| !is_only_unreadable(lines[it.0])) {
        let name = lines[..at].iter().rev().find_map(|it| Some(it.split_once("; @")?.1)).unwrap();
        failures.insert(name.to_owned(), format!("{error}: {}", lines[at]));
    }
    failures
}

#[test]
fn a_folded_function_that_verifies_is_emitted_if_its_input_is() {
    let (mut complaints, mut emitted, mut all) = (Vec::new(), 0, 0);
    for (gpu, first) in GPUS.into_iter().zip((0..).step_by(100_000)) {
        let generator = generator(gpu);
        let fold = |seed| {
            let input = generator.generate(seed);
            let mut output = input.clone();
            difftest_fold::run(&mut output);
            (verify(&output).is_empty() && !mixes_stacks(&output)).then_some((input, output))
        };
        let pairs: Vec<_> = (first..first + 16 * scale()).filter_map(fold).collect();
        for batch in pairs.chunks(16) {
            let failed = failures(gpu, &batch.iter().map(|it| &it.1).collect::<Vec<_>>());
            (emitted, all) = (emitted + batch.len() - failed.len(), all + batch.len());
            for (input, _) in batch {
                let Some(why) = failed.get(&input.name) else { continue };
                println!("{gpu:?} {}: {why}", input.name);
                if failures(gpu, &[input]).is_empty() {
                    complaints.push(format!("{gpu:?} {}: {why}", input.name));
                }
            }
        }
    }
    println!("{emitted} of {all} were emitted");
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
    assert!(emitted * 10 > all * 9 && all > 200, "{emitted} of {all}");
}

#[test]
fn a_frame_index_is_at_fault_where_frame_lowering_leaves_an_illegal_instruction() {
    const INSTRUCTIONS: [&str; 11] = [
        "sreg_32 = S_OR_B32 %stack.1, 1000, implicit-def dead $scc",
        "sreg_32 = S_OR_B32 %stack.0, 1000, implicit-def dead $scc",
        "sreg_32 = S_OR_B32 %stack.1, %stack.1, implicit-def dead $scc",
        "sreg_32 = S_ADD_I32 %stack.1, 1000, implicit-def dead $scc",
        "vgpr_32 = V_OR_B32_e32 1000, %stack.1, implicit $exec",
        "vgpr_32 = V_OR_B32_e64 1000, %stack.1, implicit $exec",
        "vgpr_32 = V_ADD_U32_e64 1000, %stack.1, 0, implicit $exec",
        "vgpr_32 = V_OR3_B32_e64 %0, %0, %stack.1, implicit $exec",
        "vgpr_32 = V_OR3_B32_e64 %0, %1, %stack.1, implicit $exec",
        "vgpr_32, %3:sreg_32 = V_DIV_SCALE_F32_e64 0, %0, 0, %0, 0, %stack.1, 0, 0, implicit $mode, implicit $exec",
        "vgpr_32, %3:sreg_32 = V_DIV_SCALE_F32_e64 0, %stack.1, 0, %0, 0, %stack.1, 0, 0, implicit $mode, implicit $exec",
    ];
    let flags = [REST[0], "-stop-after=prologepilog", "-verify-machineinstrs", "-x=mir"];
    for (instruction, is_entry) in INSTRUCTIONS.iter().flat_map(|it| [(it, true), (it, false)]) {
        let text = with_frame_registers(&format!(
            "name: f\ntracksRegLiveness: true\nmachineFunctionInfo:\n  isEntryFunction: {is_entry}
stack: [{{ id: 0, size: 512, alignment: 4 }}, {{ id: 1, size: 4, alignment: 4 }}]
body: |
  bb.0:
    %0:sreg_32 = S_GETREG_B32 1, implicit $mode
    %1:sreg_32 = S_GETREG_B32 2, implicit $mode
    %2:{instruction}
    S_ENDPGM 0, implicit %2\n"
        ));
        let options = ReadOptions { cpu: "gfx1030", ..ReadOptions::default() };
        let function = Module::parse(&text).unwrap().functions().next().unwrap().parse(&options);
        let faults = verify(&function.unwrap());
        let errors = run("llc-22", ("gfx1030", ""), &flags, &text).1;
        let is_refused = ["literal", "immediate", "constant bus", "div_scale"]
            .iter()
            .any(|it| errors.contains(it));
        assert_eq!(!faults.is_empty(), is_refused, "{text}{faults:?}\n{errors}");
    }
}
