//! Holds the modelled semantics against something that we did not write. llc lowers small IR
//! functions, the machine runs the MIR, and `lli` runs the IR on the same inputs.

mod functions;

use super::bits::mix;
use super::decode::{decode_pair, register_at};
use super::lanes::{LaneMapping, LaneSet, SAMPLED_LANES as LANES};
use super::machine::{EdgeCoverage, Executed, Machine, Observer, State, Style, Undefined};
use super::program::{Action, Home, Program, SideEffects};
use difftest_amdgpu::{Feature, RegFile};
use difftest_mir::{Module, ReadOptions};
use functions::{FUNCTIONS, define};
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::process::{Command, Stdio};

pub(super) struct Printed {
    pub stdout: String,
    pub stderr: String,
}

pub(super) fn run_tool(tool: &str, arguments: &[&str], input: &str) -> Printed {
    let mut command = Command::new(tool);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|_| panic!("this test needs {tool} on PATH"));
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        child.wait_with_output().unwrap()
    });
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Printed { stdout, stderr }
}

type Arguments = [u32; 4];

/// What one lane of one lowering returned.
struct Sample {
    function: usize,
    arguments: Arguments,
    result: u64,
    lowering: String,
}

/// Notes the first four registers of one file, in each lane, as the run finds them.
struct ArgumentsObserver(RegFile, [Arguments; LANES]);

impl Observer for ArgumentsObserver {
    fn executed(&mut self, program: &Program, executed: &Executed) {
        let step = &program.steps[executed.step];
        if let Action::Input(_) = step.action
            && let Home::Physical(place) =
                program.homes[program.dests(step)[0].field.slots[0] as usize]
            && let Some((file, number @ 0..4)) = register_at(place).and_then(|reg| reg.number())
            && file == self.0
        {
            (0..LANES).for_each(|lane| {
                self.1[lane][number as usize] = executed.results.values[lane] as u32
            });
        }
    }
}

/// The arguments and the result of each active lane, in each of several runs.
fn run(program: &Program, file: RegFile) -> Vec<(Arguments, u64)> {
    let (edge_coverage, mut machine) = (EdgeCoverage::new(&program.blocks), Machine::new(program));
    let mut samples = Vec::new();
    for number in 0..48 {
        let seed = mix(0, number);
        let state = State {
            seed,
            style: [
                Style::Random,
                Style::Moderate,
                Style::Small,
                Style::Edges,
                Style::Edges,
                Style::Mixed,
            ][number as usize % 6],
            undefined: Undefined::Junk,
            mapping: LaneMapping::spread(program.wave_size, seed),
            exec: LaneSet(if number % 5 == 0 { 0b1010 } else { 0b1111 }),
            is_speculative: false,
            hints: &[],
            rerolls: Vec::new(),
            chosen: Default::default(),
        };
        let mut observer = ArgumentsObserver(file, Default::default());
        machine.run(&state, &mut edge_coverage.natural(200), &mut observer);
        assert!(machine.behaviour.unsteered.is_none());
        let returned = machine.behaviour.values(machine.behaviour.events.last().unwrap());
        let [_exec, .., low, high] = returned.iter().collect::<Vec<_>>()[..] else {
            panic!("the function should return two registers");
        };
        samples
            .extend(state.exec.iter().map(|lane| (observer.1[lane], high[lane] << 32 | low[lane])));
    }
    samples
}

fn is_all_real(program: &Program) -> bool {
    program
        .steps
        .iter()
        .all(|step| !matches!(step.action, Action::Opaque(it) if it.side_effects != SideEffects::Returns))
}

/// Lowers every function twice, for vector and for scalar arguments, and runs what has no
/// uninterpreted instruction.
fn sample(cpu: &str, features: &str, stop: &str) -> Vec<Sample> {
    let shader = |index: usize| {
        define(index, "amdgpu_vs", "v", "") + &define(index, "amdgpu_vs", "s", "inreg")
    };
    let flags = [
        "-mtriple=amdgcn",
        &format!("-mcpu={cpu}"),
        &format!("-mattr={features}"),
        stop,
        "-o",
        "-",
    ];
    let printed = run_tool("llc-22", &flags, &(0..FUNCTIONS.len()).map(shader).collect::<String>());
    assert!(!printed.stdout.is_empty(), "{}", printed.stderr);
    let mut samples = Vec::new();
    for text in Module::parse(&printed.stdout).unwrap().functions() {
        let function = text
            .parse(&ReadOptions { triple: "amdgcn", cpu, features, ..Default::default() })
            .unwrap();
        let [program, _] = decode_pair(&function, &function).unwrap();
        let (kind, index) = function.name.split_at(1);
        let index: usize = index.parse().unwrap();
        // With no 16-bit instructions, llc keeps more precision between operations than IR does.
        let is_exact =
            function.subtarget.has(Feature::INSTS_16_BIT) || !FUNCTIONS[index].0.contains("half");
        if is_exact && is_all_real(&program) {
            let lowering = format!("{} on {cpu} {features} {stop}", function.name);
            let results =
                run(&program, if kind == "s" { RegFile::Sgpr } else { RegFile::Vgpr }).into_iter();
            let function = index;
            samples.extend(results.map(|(arguments, result)| Sample {
                function,
                arguments,
                result,
                lowering: lowering.clone(),
            }));
        }
    }
    samples
}

/// Has `lli` call each function on its arguments.
fn expected(calls: &BTreeSet<(usize, Arguments)>) -> BTreeMap<(usize, Arguments), u64> {
    let row = |(function, [a, b, c, d]): &(usize, Arguments)| {
        format!("%call {{ ptr @h{function}, i32 {a}, i32 {b}, i32 {c}, i32 {d} }}")
    };
    let (count, rows) = (calls.len(), calls.iter().map(row).collect::<Vec<_>>().join(",\n"));
    let functions: String = (0..FUNCTIONS.len()).map(|index| define(index, "", "h", "")).collect();
    let module = format!(
        r#"%call = type {{ ptr, i32, i32, i32, i32 }}
        @calls = constant [{count} x %call] [{rows}]
        @format = constant [6 x i8] c"%llu\0A\00"
        declare i32 @printf(ptr, ...)
        {functions}
        define i32 @main() {{
        entry:
          br label %loop
        loop:
          %i = phi i32 [0, %entry], [%next, %loop]
          %at = getelementptr %call, ptr @calls, i32 %i
          %call = load %call, ptr %at
          %f = extractvalue %call %call, 0
          %a = extractvalue %call %call, 1
          %b = extractvalue %call %call, 2
          %c = extractvalue %call %call, 3
          %d = extractvalue %call %call, 4
          %words = call <2 x float> %f(i32 %a, i32 %b, i32 %c, i32 %d)
          %result = bitcast <2 x float> %words to i64
          call i32 (ptr, ...) @printf(ptr @format, i64 %result)
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, {count}
          br i1 %more, label %loop, label %exit
        exit:
          ret i32 0
        }}"#
    );
    let printed = run_tool("lli-22", &[], &module);
    assert_eq!(printed.stdout.lines().count(), count, "{}", printed.stderr);
    calls.iter().copied().zip(printed.stdout.lines().map(|line| line.parse().unwrap())).collect()
}

#[test]
fn lowered_functions_give_what_lli_gives() {
    let gpus = [
        ("tahiti", ""),
        ("gfx803", ""),
        ("gfx90a", ""),
        ("gfx1030", ""),
        ("gfx1100", "+real-true16"),
        ("gfx1200", "-real-true16"),
    ];
    // The later stop brings inline constants, op_sel, SDWA and clamp.
    let stops = ["-stop-before=si-fold-operands", "-stop-after=si-fold-operands,1"];
    let lowerings = gpus.into_iter().flat_map(|gpu| stops.map(|stop| (gpu, stop)));
    let samples: Vec<Sample> =
        lowerings.flat_map(|((cpu, features), stop)| sample(cpu, features, stop)).collect();

    let covered: BTreeSet<usize> = samples.iter().map(|it| it.function).collect();
    let left_out: Vec<_> =
        (0..FUNCTIONS.len()).filter(|it| !covered.contains(it)).map(|it| FUNCTIONS[it]).collect();
    assert!(left_out.is_empty(), "no lowering has only modelled semantics: {left_out:#?}");

    let expected = expected(&samples.iter().map(|it| (it.function, it.arguments)).collect());
    let mut wrong = BTreeMap::new();
    for Sample { function, arguments, result, lowering } in &samples {
        let right = expected[&(*function, *arguments)];
        if *result != right {
            let body = FUNCTIONS[*function].1;
            wrong.entry(function).or_insert(format!(
                "{lowering}: {body}: {arguments:x?} gives {result:#x}, not {right:#x}"
            ));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
