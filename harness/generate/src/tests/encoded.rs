//! Single instructions with random scalar sources, before our verifier and the assembler.
//!
//! The verifier and the pass both ask `is_inline` and `constant_bus_limit`, so they cannot check
//! each other on those. Here llvm-mc does.

use super::{
    GPUS, assembler_errors, example, generator, is_only_unreadable, run, scale,
    with_literals_for_addresses,
};
use crate::constants::width;
use crate::family::Family;
use crate::module::WIDE_ADDRESS;
use crate::random::Random;
use crate::{Generator, print_module};
use difftest_amdgpu::{
    Constants, Feature, InstrDesc, Opcode, OpcodeFlags, OperandInfo, OperandKind, PhysReg, RegFile,
    ValueType, op,
};
use difftest_check::{Rule, verify};
use difftest_mir::{Function, Inst, Instruction, Operand, Position, RegOperand, print_inst};
use std::collections::{BTreeSet, HashMap, HashSet};

/// An SGPR that no other source has, a literal that others may have too, or any constant.
fn scalar(
    function: &mut Function,
    (index, info): (usize, &OperandInfo),
    random: &mut Random,
) -> Option<Operand> {
    let OperandKind::Source(read_as, constants) = info.kind else { return None };
    let class = info.class(&function.subtarget).filter(|_| info.tied_to.is_none())?;
    let is_wide = matches!(read_as, ValueType::I64 | ValueType::F64);
    match random.below(8) {
        0..=2 => {
            let sgpr =
                PhysReg::numbered(RegFile::Sgpr, 8 * index as u32, class.bits().div_ceil(32))?;
            function.registers().contains(class, sgpr).then(|| RegOperand::read(sgpr).into())
        }
        3 if read_as != ValueType::F64 => Some(Operand::Imm(1000)),
        4 if is_wide && constants == Constants::InlineOrLiteral => {
            let has_them = function.subtarget.has(Feature::LITERALS_64_BIT);
            has_them.then(|| Operand::Global(function.intern(WIDE_ADDRESS)))
        }
        _ => Some(random.constant(read_as, width(read_as)))
            // llc prints 32 bits of any other 64-bit literal, and llvm-mc reads another value.
            .filter(|&it| match read_as {
                ValueType::F64 => {
                    it as u32 == 0 && it as u64 >> 32 > 64
                        || read_as.is_inline(it, &function.subtarget)
                }
                ValueType::V2F32 | ValueType::V2I32 => i32::try_from(it).is_ok(),
                _ => true,
            })
            .map(Operand::Imm),
    }
}

/// A function of such instructions, each after an S_NOP.
fn probes(generator: &Generator, count: u64, random: &mut Random) -> (Function, Vec<Inst>) {
    let all = Family::ALL.iter().flat_map(|&it| generator.catalogue.all(it));
    let is_alu = |it: &&InstrDesc| {
        it.is(OpcodeFlags::VALU | OpcodeFlags::SALU) && !it.name().contains("PSEUDO")
    };
    let opcodes: BTreeSet<Opcode> = all.filter(is_alu).map(|it| **it).collect();
    // LLVM types this one's bf16 sources as f16, so the tables are wrong about its constants.
    let opcodes = Vec::from_iter(opcodes.into_iter().filter(|&it| it != op::V_FMA_MIX_BF16_t16));
    let mut function = Function::new("f", generator.subtarget);
    function.properties.tracks_liveness = false;
    let end = Position::End(function.add_block());
    let mut probes = Vec::new();
    for _ in 0..count {
        let opcode = opcodes[random.below(opcodes.len() as u32) as usize];
        let mut probe = example(generator, opcode).unwrap();
        for source in function.desc(opcode).operands().iter().enumerate() {
            if let Some(operand) = scalar(&mut function, source, random) {
                probe.operands[source.0] = operand;
            }
        }
        function.insert(end, Instruction::new(op::S_NOP, [Operand::Imm(0)]));
        probes.push(function.insert(end, probe));
    }
    (function, probes)
}

/// None if the size in the tables is no guide: it includes an opcode's own literal, and is GFX6's
/// for a lane access.
fn has_literal(function: &Function, inst: Inst) -> Option<bool> {
    if matches!(function[inst].opcode, op::V_READLANE_B32 | op::V_WRITELANE_B32) {
        return None;
    }
    let mut sources = function[inst].operands.iter().zip(function[inst].desc().operands());
    sources.try_fold(false, |found, (operand, info)| match (*operand, info.kind) {
        (_, OperandKind::Literal(_)) => None,
        // LLVM counts on no f16 being inline before GFX8, though its encoder makes some so.
        (_, OperandKind::Source(ValueType::F16, _))
            if !function.subtarget.has(Feature::INSTS_16_BIT) =>
        {
            None
        }
        (Operand::Imm(value), kind) => Some(found || !kind.is_inline(value, &function.subtarget)),
        (operand, _) => Some(found || !operand.is_reg()),
    })
}

#[test]
fn the_verifier_and_the_assembler_agree_on_scalar_sources() {
    let (mut complaints, mut counts) = (Vec::new(), [0; 2]);
    for (gpu, seed) in GPUS.into_iter().zip(0..) {
        let (function, probes) = probes(&generator(gpu), 500 * scale(), &mut Random::new(seed));
        // All registers are the first of their class, which other rules mind.
        let is_about_sources = |rule| !matches!(rule, Rule::EarlyClobber | Rule::DivScale);
        let faults = verify(&function).into_iter().filter(|it| is_about_sources(it.rule));
        let faults: HashMap<Inst, String> = faults.map(|it| (it.inst, it.to_string())).collect();

        let flags = ["-start-after=unpack-mi-bundles", "-x=mir"];
        // llc does not verify a function whose selection failed, and still prints it.
        let module = print_module([&function]).replace("body:", "failedISel: true\nbody:");
        let (assembly, refusals) = run("llc-22", gpu, &flags, &module);
        let assembly = with_literals_for_addresses(&assembly);
        let lines = assembly.split("s_nop 0\n").skip(1).filter_map(|it| it.lines().next());
        let lines: Vec<&str> = lines.collect();
        assert_eq!(lines.len(), probes.len(), "{gpu:?}: {:?}", refusals.split_once("Stack dump"));
        let refusals = refusals.replace("(tied-def 0)", "");
        let refused: HashSet<&str> =
            refusals.lines().filter_map(|it| it.split(", implicit").next()).collect();
        let (encoded, errors) = run("llvm-mc-22", gpu, &["-show-encoding"], &lines.join("\n"));
        let errors: HashMap<usize, &str> = assembler_errors(&errors).collect();
        let encodings = encoded.lines().filter_map(|it| it.split_once("encoding: "));
        let mut sizes = encodings.map(|(_, bytes)| bytes.split(',').count());

        for (at, &inst) in probes.iter().enumerate() {
            let (fault, error) = (faults.get(&inst), errors.get(&at));
            let size = error.is_none().then(|| sizes.next().unwrap());
            if is_only_unreadable(lines[at]) {
                continue;
            }
            let is_longer = size.map(|size| size > function[inst].desc().bytes());
            let expected = has_literal(&function, inst);
            counts[usize::from(error.is_some())] += 1;
            let (mir, line) = (print_inst(&function, inst), lines[at]);
            // llc's printer refuses a few that the assembler would take, such as SDWA of a constant.
            let is_refused = || refused.contains(mir.split(", implicit").next().unwrap());
            let agrees = match (fault, is_longer) {
                (fault, None) => fault.is_some(),
                // llvm-mc takes a literal in a DPP instruction, and leaves it out of the encoding.
                (Some(_), Some(false))
                    if function[inst].is(OpcodeFlags::DPP) && expected == Some(true) =>
                {
                    true
                }
                (fault, Some(is_longer)) => {
                    expected.is_none_or(|it| it == is_longer) && (fault.is_none() || is_refused())
                }
            };
            if !agrees {
                complaints
                    .push(format!("{}: {mir}\n{line}\n\t{fault:?}, {error:?}, {size:?}", gpu.0));
            }
        }
    }
    println!("the assembler took {} and refused {}", counts[0], counts[1]);
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
    assert!(counts.iter().all(|&count| count > 500), "{counts:?}");
}
