//! How the verifier's time grows with ten times the input, on the shapes that are hardest for it,
//! and how it compares with the time to read that input.

use std::fmt::Write;
use std::hint::black_box;
use std::time::{Duration, Instant};

use difftest_check::verify;
use difftest_mir::{Function, Module, ReadOptions};

const SIZE: usize = 3_000;
const ROUNDS: usize = 10;
const BRANCH: &str = "implicit undef $scc";

type Shape = fn(usize) -> String;

fn lines(range: std::ops::Range<usize>, line: impl Fn(usize) -> String) -> String {
    range.fold(String::new(), |mut text, n| {
        let _ = writeln!(text, "{}", line(n));
        text
    })
}

fn definitions(count: usize) -> String {
    lines(0..count, |n| format!("    %{n}:vgpr_32 = V_MOV_B32_e32 {n}, implicit $exec"))
}

fn uses_of_one_register(count: usize) -> String {
    let add = |n| format!("    %{n}:vgpr_32 = V_AND_B32_e64 %0, %0, implicit $exec");
    definitions(1) + &lines(1..count, add) + "    S_ENDPGM 0, implicit killed %0\n"
}

/// Every register is live through most blocks, and every block can leave for the last.
fn early_exits(count: usize) -> String {
    let block = |n| {
        format!(
            "  bb.{n}:\n    S_NOP 0, implicit killed %{n}\n    S_CBRANCH_SCC1 %bb.{count}, {BRANCH}"
        )
    };
    definitions(count) + &lines(1..count, block) + &format!("  bb.{count}:\n")
}

/// Every register is killed in both arms of one long `if`.
fn long_arms(count: usize) -> String {
    let block = |n| format!("  bb.{}:\n    S_NOP 0, implicit killed %{}", n + 1, n % count);
    definitions(count)
        + &format!("    S_CBRANCH_SCC1 %bb.{}, {BRANCH}\n", count + 1)
        + &lines(0..count, block)
        + "    S_ENDPGM 0\n"
        + &lines(count..2 * count, block)
}

/// Every register is read in the innermost loop, and killed after the outermost.
fn nested_loops(count: usize) -> String {
    let read = |flag| lines(0..count, move |n| format!("    S_NOP 0, implicit {flag}%{n}"));
    let latch = |n| format!("  bb.{n}:\n    S_CBRANCH_SCC1 %bb.{}, {BRANCH}", 2 * count - n);
    definitions(count)
        + &lines(1..count, |n| format!("  bb.{n}:"))
        + &read("")
        + &lines(count + 1..2 * count, latch)
        + &format!("  bb.{}:\n", 2 * count)
        + &read("killed ")
}

fn parse(text: &str) -> Function {
    let options = ReadOptions { cpu: "gfx900", ..ReadOptions::default() };
    let module = Module::parse(text).unwrap();
    module.functions().next().unwrap().parse(&options).unwrap()
}

fn time<T>(repeats: usize, work: impl Fn() -> T) -> Duration {
    let start = Instant::now();
    (0..repeats).for_each(|_| drop(black_box(work())));
    start.elapsed()
}

fn main() {
    let shapes: [(&str, Shape); 4] = [
        ("uses of one register", uses_of_one_register),
        ("early exits", early_exits),
        ("long arms", long_arms),
        ("nested loops", nested_loops),
    ];
    for (name, shape) in shapes {
        let header = "name: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n";
        let texts = [SIZE, 10 * SIZE].map(|count| format!("{header}{}", shape(count)));
        let [small, large] = texts.each_ref().map(|text| parse(text));
        assert_eq!(verify(&large), []);
        // Turns of equal work, so that a busy machine slows both sizes alike.
        let [mut ten_small, mut one_large, mut reading] = [Duration::ZERO; 3];
        for _ in 0..ROUNDS {
            ten_small += time(10, || verify(&small));
            one_large += time(1, || verify(&large));
            reading += time(1, || parse(&texts[1]));
        }
        let growth = 10.0 * one_large.div_duration_f64(ten_small);
        let share = one_large.div_duration_f64(reading);
        println!("{name:22} {growth:5.1} times as long; {share:.2} of the time to read it");
    }
}
