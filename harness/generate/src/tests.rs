//! Generated functions and their mutants, before our verifier, llc's, and the assembler.

mod emitted;
mod encoded;

use crate::builder::{Builder, Place};
use crate::family::Family;
use crate::operation::Order;
use crate::{Generator, print_module};
use difftest_amdgpu::{Opcode, Subtarget, op};
use difftest_check::verify;
use difftest_fold::{Step, StepKind};
use difftest_mir::{Function, Instruction, Operand, Position, RegOperand};
use std::collections::BTreeSet;

const GPUS: [(&str, &str); 16] = [
    ("gfx600", ""),
    ("gfx700", ""),
    ("gfx803", ""),
    ("gfx900", ""),
    ("gfx906", ""),
    ("gfx908", ""),
    ("gfx90a", ""),
    ("gfx942", ""),
    ("gfx950", ""),
    ("gfx1010", "+wavefrontsize64"),
    ("gfx1030", ""),
    ("gfx1100", "+real-true16"),
    ("gfx1150", "-real-true16,+wavefrontsize64"),
    ("gfx1200", "-real-true16"),
    ("gfx1250", "+real-true16"),
    ("gfx1250", "-real-true16"),
];

fn generator((gpu, features): (&str, &str)) -> Generator {
    Generator::new(Subtarget::new("amdgcn", gpu, features))
}

/// Standard output and standard error.
fn run(tool: &str, (gpu, features): (&str, &str), flags: &[&str], input: &str) -> (String, String) {
    let triple = if tool == "llc-22" { "-mtriple=amdgcn" } else { "-triple=amdgcn" };
    let target = [triple, &format!("-mcpu={gpu}"), &format!("-mattr={features}")].map(String::from);
    let command = duct::cmd(tool, target.iter().map(String::as_str).chain(flags.iter().copied()));
    let command = command.env("LLVM_DISABLE_SYMBOLIZATION", "1").stdin_bytes(input);
    let output = command.stdout_capture().stderr_capture().unchecked().run();
    let output = output.unwrap_or_else(|error| panic!("the tests need {tool} on PATH: {error}"));
    // llc prints the whole function before it says what is wrong with it.
    let errors = String::from_utf8(output.stderr).unwrap();
    (
        String::from_utf8(output.stdout).unwrap(),
        errors[errors.find("*** Bad").unwrap_or(0)..].to_owned(),
    )
}

/// How many times its usual size a random test is to have.
fn scale() -> u64 {
    std::env::var("DIFFTEST_SCALE").map_or(1, |it| it.parse().expect("DIFFTEST_SCALE is a number"))
}

/// llvm-mc reads an address in fewer operands than can encode one, so each becomes a literal.
fn with_literals_for_addresses(assembly: &str) -> String {
    let assembly =
        assembly.replace("table@abs64", "0x123456789a").replace("lds@abs32@lo+4", "0x104");
    let words = ["lds@abs32@lo", "table@abs32@lo", "table@abs32@hi"].into_iter().zip(101..);
    words.fold(assembly, |text, (address, literal)| text.replace(address, &literal.to_string()))
}

/// llc encodes a modifier on a double's literal, and a negative bf16 or 1/(2π), but llvm-mc cannot read
/// llc's text for them.
fn is_only_unreadable(line: &str) -> bool {
    line.contains("_f64") && ["|0x", "neg(0x"].iter().any(|it| line.contains(it))
        || line.contains("_bf16") && ["0xffff", "0.159"].iter().any(|it| line.contains(it))
}

/// llvm-mc's errors, each with the index of its line.
fn assembler_errors(messages: &str) -> impl Iterator<Item = (usize, &str)> {
    messages.lines().filter_map(|message| {
        let (line, rest) = message.strip_prefix("<stdin>:")?.split_once(':')?;
        Some((line.parse::<usize>().ok()? - 1, rest.split_once("error: ")?.1))
    })
}

#[test]
fn a_seed_gives_the_same_function_and_another_seed_another() {
    let text =
        |seed| print_module([&generator(GPUS[6]).generate(seed)]).replace(&format!("f{seed}"), "f");
    assert_eq!(text(1), text(1));
    assert_ne!(text(1), text(2));
}

#[test]
fn functions_and_their_mutants_pass_both_verifiers() {
    for (gpu, first) in GPUS.into_iter().zip((0..).step_by(1000)) {
        let generator = generator(gpu);
        let mut functions = Vec::new();
        for seed in first..first + 100 {
            let function = generator.generate(seed);
            let faults: Vec<String> = verify(&function).iter().map(ToString::to_string).collect();
            assert!(faults.is_empty(), "{gpu:?}: {faults:?}\n{}", print_module([&function]));
            let mutant = generator.mutate(&function, seed + 500);
            functions.extend([function, mutant].into_iter().filter(|it| verify(it).is_empty()));
        }
        assert!(functions.len() > 190, "{gpu:?}: too many mutants are invalid");
        let flags = ["-run-pass=none", "-verify-machineinstrs", "-x=mir", "-o=/dev/null"];
        let errors = run("llc-22", gpu, &flags, &print_module(&functions)).1;
        assert!(errors.is_empty(), "{gpu:?}: {errors}");
    }
}

#[test]
fn every_rule_of_the_pass_is_reached_without_steering() {
    let mut missed: BTreeSet<Step> = Step::all().filter(|it| it.kind() == StepKind::Rule).collect();
    let generators = [GPUS[3], GPUS[5], GPUS[6], GPUS[14]].map(generator);
    for (generator, seed) in generators.iter().cycle().zip(0..40_000) {
        let trace = difftest_fold::run(&mut generator.generate(seed));
        missed.retain(|&step| !trace.steps().any(|it| it == step));
        if missed.is_empty() {
            return;
        }
    }
    panic!("never reached: {missed:?}");
}

/// An instruction of this opcode, in physical registers.
fn example(generator: &Generator, opcode: Opcode) -> Option<Instruction> {
    let mut builder =
        Builder::new(generator, Function::new("", generator.subtarget), opcode.index() as u64);
    builder.recipe.origins = builder.recipe.origins.map(|(origin, _)| (origin, 0));
    let block = builder.func.add_block();
    builder.add_place(Position::End(block), None);
    let inst =
        builder.operation(Order::new(builder.func.desc(opcode), Family::Any, Place::ENTRY, 0))?;
    let allocate = |operand: &Operand| match *operand {
        Operand::Reg(reg) if reg.reg.as_virtual().is_some() => {
            let first = builder
                .func
                .registers()
                .members(builder.func.class_of(reg.reg)?)
                .find(|it| it.number().is_some())?;
            Some(RegOperand { reg: first.into(), ..reg }.into())
        }
        other => Some(other),
    };
    Some(Instruction::verbatim(
        opcode,
        builder.func[inst].operands.iter().map(allocate).collect::<Option<_>>()?,
    ))
}

#[test]
fn the_assembler_takes_each_opcode_on_its_gpu() {
    let mut complaints = Vec::new();
    for gpu in GPUS {
        let generator = generator(gpu);
        let opcodes: BTreeSet<Opcode> =
            Family::ALL.iter().flat_map(|&it| generator.catalogue.all(it)).map(|it| **it).collect();
        assert!(opcodes.len() > 300, "{gpu:?}");
        let mut function = Function::new("f", generator.subtarget);
        function.properties.tracks_liveness = false;
        let block = function.add_block();
        let real: Vec<Opcode> =
            opcodes.into_iter().filter(|it| !it.name().contains("PSEUDO")).collect();
        for &opcode in &real {
            function.insert(Position::End(block), Instruction::new(op::S_NOP, [Operand::Imm(0)]));
            function.insert(
                Position::End(block),
                example(&generator, opcode).unwrap_or_else(|| panic!("{opcode}")),
            );
        }
        let flags = ["-start-after=unpack-mi-bundles", "-x=mir"];
        let (assembly, errors) = run("llc-22", gpu, &flags, &print_module([&function]));
        // An opcode that has no encoding is printed as nothing.
        let lines = assembly.split("s_nop 0\n").skip(1).zip(real);
        let blank = lines.filter(|(line, _)| !line.trim_start().starts_with(char::is_alphabetic));
        complaints.extend(blank.map(|(_, opcode)| format!("{}: {opcode} has no encoding", gpu.0)));
        let errors = errors + &run("llvm-mc-22", gpu, &[], &assembly).1;
        complaints.extend(errors.lines().map(|line| format!("{}: {line}", gpu.0)));
    }
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}
