//! The work grows with the function and no faster, and the stack does not grow at all.

use difftest_fold::Replay;
use difftest_mir::{Function, Module, ReadOptions, print_inst};

fn fold(body: &str) -> (Function, Replay) {
    let body: String = body.lines().map(|line| format!("    {}\n", line.trim())).collect();
    let text = format!("name: f\nbody: |\n  bb.0:\n{body}");
    let options = ReadOptions { cpu: "gfx90a", ..ReadOptions::default() };
    let module = Module::parse(&text).unwrap();
    let mut func = module.functions().next().unwrap().parse(&options).unwrap();
    let replay = difftest_fold::replay(&mut func, &[]);
    assert!(!replay.trace.ran_out_of_budget());
    (func, replay)
}

/// Gives the larger function, folded.
fn assert_linear(size: usize, body: impl Fn(usize) -> String) -> (Function, Replay) {
    let (half, whole) = (fold(&body(size / 2)).1.work, fold(&body(size)));
    assert!(half > 0 && whole.1.work < half * 5 / 2, "{half}, then {}", whole.1.work);
    whole
}

fn pair(result: usize, low: &str, high: &str) -> String {
    format!("%{result}:vreg_64_align2 = REG_SEQUENCE {low}, %subreg.sub0, {high}, %subreg.sub1\n")
}

#[test]
fn a_constant_goes_through_a_long_chain_of_reg_sequences() {
    let (func, _) = assert_linear(6000, |length| {
        let link = |at| pair(at + 1, &format!("%{at}.sub0"), &format!("%{at}.sub1"));
        format!(
            "%0:vgpr_32 = V_MOV_B32_e32 7, implicit $exec
             %1:vgpr_32 = COPY $vgpr0
             {}{}$vgpr0 = V_XOR_B32_e32 %{length}.sub0, %1, implicit $exec",
            pair(2, "%0", "%1"),
            (2..length).map(link).collect::<String>()
        )
    });
    let last = print_inst(&func, func.all_insts().last().unwrap());
    assert!(last.contains("V_XOR_B32_e32 7,"), "{last}");
}

#[test]
fn a_cycle_of_reg_sequences_is_followed_once() {
    fold(
        "%0:vgpr_32 = V_MOV_B32_e32 7, implicit $exec
         %1:vreg_64_align2 = REG_SEQUENCE %0, %subreg.sub0, undef %1.sub0, %subreg.sub0",
    );
}

#[test]
fn many_agpr_tuples_lead_into_one_long_cycle_of_copies() {
    let (_, replay) = assert_linear(800, |count| {
        let tuple = |at| pair(at, "%0", "%0") + &format!("$vgpr2_vgpr3 = COPY %{at}\n");
        let link = |at| format!("%{}:vreg_64_align2 = COPY %{at}, implicit $exec\n", at + 1);
        format!(
            "%0:agpr_32 = COPY $agpr0
             {}%{count}:vreg_64_align2 = COPY $vgpr2_vgpr3
             {}$vgpr2_vgpr3 = COPY %{}",
            (1..count).map(tuple).collect::<String>(),
            (count..2 * count).map(link).collect::<String>(),
            2 * count
        )
    });
    assert!(replay.trace.steps().any(|it| it.name() == "agpr-reg-sequence-through-physreg"));
}
