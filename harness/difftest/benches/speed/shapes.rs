//! Functions of any size, in the shapes that are hardest for the pass and the checks.

use std::ops::Range;

pub(crate) struct Shape {
    pub name: &'static str,
    /// Large enough that the start of the program is a small part of the time.
    pub size: usize,
    pub body: fn(usize) -> String,
    /// What the other side of the run does.
    pub llc_pass: &'static str,
}

impl Shape {
    const fn new(name: &'static str, size: usize, body: fn(usize) -> String) -> Shape {
        Shape { name, size, body, llc_pass: PASS }
    }

    /// Makes the sides differ, so that both outputs are checked and the report has a page.
    const fn unfolded_by_llc(self) -> Shape {
        Shape { llc_pass: "none", ..self }
    }
}

pub(crate) const INSTRUCTIONS: &[Shape] = &[
    Shape::new("instructions: arithmetic", 10_000, arithmetic),
    Shape::new("instructions: a chain of copies", 10_000, copies),
    Shape::new("instructions: arithmetic, sides differ", 10_000, arithmetic).unfolded_by_llc(),
    Shape::new("instructions: repeated lines, sides differ", 10_000, stores).unfolded_by_llc(),
];
pub(crate) const USES: &[Shape] = &[
    Shape::new("uses of one constant", 10_000, uses_of_a_constant),
    Shape::new("uses of one copy", 10_000, uses_of_a_copy),
];
pub(crate) const BLOCKS: &[Shape] = &[
    Shape::new("blocks: diamonds", 3_000, diamonds),
    Shape::new("blocks: early exits", 3_000, early_exits),
    Shape::new("blocks: two long arms", 3_000, long_arms),
    Shape::new("blocks: nested loops", 3_000, nested_loops),
];

pub(crate) const PASS: &str = "si-fold-operands";
pub(crate) const TARGET: &str = "-mtriple=amdgcn -mcpu=gfx900";
/// Sets the condition that every branch reads.
const COMPARE: &str = "S_CMP_EQ_U32 $sgpr0, 0, implicit-def $scc";

pub(crate) fn case(functions: &str) -> String {
    format!("# RUN: llc {TARGET} -run-pass={PASS} -verify-machineinstrs %s -o -\n{functions}")
}

pub(crate) fn function(name: &str, body: &str) -> String {
    format!("---\nname: {name}\nbody: |\n  bb.0:\n{body}...\n")
}

/// Each constant folds into the one instruction that reads it.
pub(crate) fn arithmetic(count: usize) -> String {
    let pair = |n| {
        let (last, constant, next) = (2 * n - 2, 2 * n - 1, 2 * n);
        format!(
            "    %{constant}:sreg_32 = S_MOV_B32 {}
    %{next}:vgpr_32 = V_ADD_U32_e64 %{constant}, killed %{last}, 0, implicit $exec",
            n % 64
        )
    };
    let pairs = count / 2;
    input() + &lines(1..pairs, pair) + &end(2 * pairs - 2)
}

fn copies(count: usize) -> String {
    let copy = |n| format!("    %{n}:vgpr_32 = COPY %{}", n - 1);
    let last = count - 1;
    let reader = format!("    %{count}:vgpr_32 = V_XOR_B32_e64 %{last}, %0, implicit $exec\n");
    input() + "    %1:sreg_32 = S_MOV_B32 7\n" + &lines(2..count, copy) + &reader + &end(count)
}

/// The pass erases every write of m0 but the first.
fn stores(count: usize) -> String {
    let store =
        "    $m0 = S_MOV_B32 -1\n    DS_WRITE_B32 %0, %0, 0, 0, implicit $m0, implicit $exec\n";
    input() + &store.repeat(count / 2) + &end(0)
}

fn uses_of_a_constant(count: usize) -> String {
    uses("S_MOV_B32 7", count)
}

fn uses_of_a_copy(count: usize) -> String {
    "    %source:sreg_32 = COPY $sgpr0\n".to_owned() + &uses("COPY %source", count)
}

fn uses(definition: &str, count: usize) -> String {
    let add = |n| format!("    %{n}:vgpr_32 = V_ADD_U32_e64 %one, %{}, 0, implicit $exec", n - 1);
    input()
        + &format!("    %one:sreg_32 = {definition}\n")
        + &lines(1..count, add)
        + &end(count - 1)
}

/// One `if` after another, each with a fold in its arm and a PHI after it.
fn diamonds(count: usize) -> String {
    let diamond = |n| {
        let (head, arm, join) = (2 * n, 2 * n + 1, 2 * n + 2);
        format!(
            "{}
  bb.{arm}:
    %{arm}:vgpr_32 = V_ADD_U32_e64 %one, %{head}, 0, implicit $exec
  bb.{join}:
    %{join}:vgpr_32 = PHI %{head}, %bb.{head}, %{arm}, %bb.{arm}",
            branch(join)
        )
    };
    input() + "    %one:sreg_32 = S_MOV_B32 1\n" + &lines(0..count / 2, diamond) + &end(count)
}

/// Every register is live through most blocks, and every block can leave for the last.
fn early_exits(count: usize) -> String {
    let block = |n| format!("  bb.{n}:\n    S_NOP 0, implicit killed %{n}\n{}", branch(count));
    definitions(count) + &lines(1..count, block) + &format!("  bb.{count}:\n") + &end(0)
}

/// Every register is killed in both arms of one long `if`.
fn long_arms(count: usize) -> String {
    let arm = count / 2;
    let block = |n| format!("  bb.{}:\n    S_NOP 0, implicit killed %{}", n + 1, n % arm + 1);
    let arms = [0..arm, arm..count].map(|blocks| lines(blocks, block) + &end(0));
    definitions(arm + 1) + &branch(arm + 1) + "\n" + &arms.concat()
}

/// Every register is read in the innermost loop, and killed after the outermost.
fn nested_loops(count: usize) -> String {
    let depth = count / 2;
    let read = |flag| lines(1..depth, move |n| format!("    S_NOP 0, implicit {flag}%{n}"));
    let latch = |n| format!("  bb.{n}:\n{}", branch(count - n));
    definitions(depth)
        + &lines(1..depth, |n| format!("  bb.{n}:"))
        + &read("")
        + &lines(depth + 1..count, latch)
        + &format!("  bb.{count}:\n")
        + &read("killed ")
        + &end(0)
}

/// The registers below `count`, each with a constant to fold.
fn definitions(count: usize) -> String {
    let add = |n| format!("    %{n}:vgpr_32 = V_ADD_U32_e64 %one, %0, 0, implicit $exec");
    input() + "    %one:sreg_32 = S_MOV_B32 1\n" + &lines(1..count, add)
}

fn input() -> String {
    "    %0:vgpr_32 = COPY $vgpr0\n".to_owned()
}

fn branch(block: usize) -> String {
    format!("    {COMPARE}\n    S_CBRANCH_SCC1 %bb.{block}, implicit $scc")
}

fn end(result: usize) -> String {
    format!("    S_ENDPGM 0, implicit %{result}\n")
}

fn lines(range: Range<usize>, line: impl Fn(usize) -> String) -> String {
    range.map(|n| line(n) + "\n").collect()
}
