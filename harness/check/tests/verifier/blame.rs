//! Each case is a pass's `<<input|output>>`.

use difftest_check::{Rule, new_faults, verify};

use crate::support::{alternatives, function};

/// The rules that the pass broke, where the input was faulty already.
fn blamed(text: &str) -> Vec<Rule> {
    let [input, output] = alternatives(text).map(|body| function("gfx900", &body));
    assert!(!verify(&input).is_empty() && !verify(&output).is_empty());
    new_faults(&input, &output).iter().map(|fault| fault.rule).collect()
}

#[test]
fn a_fault_survives_renumbering() {
    assert_eq!(blamed("<<%5:sreg_32 = S_MOV_B32 0|>>\n%9:sreg_32 = COPY %stack.0"), []);
}

#[test]
fn a_second_fault_of_the_same_kind_is_new() {
    let [input, output] = alternatives(
        "%0:sreg_32 = <<S_MOV_B32 0|V_MOV_B32_e32 0, implicit $exec>>
         %1:vgpr_32 = S_MOV_B32 0",
    )
    .map(|body| function("gfx900", &body));
    let [fault] = &new_faults(&input, &output)[..] else { panic!() };
    assert_eq!(output[fault.inst].opcode.name(), "V_MOV_B32_e32");
}

#[test]
fn mending_one_block_does_not_excuse_breaking_another() {
    let text = "%0:<<vgpr_32|sreg_32>> = S_MOV_B32 0\nbb.1:\n%1:<<sreg_32|vgpr_32>> = S_MOV_B32 0";
    assert_eq!(blamed(text), [Rule::RegisterClass]);
}

#[test]
fn forwarding_an_undefined_register_adds_no_fault() {
    let text = "<<%1:sreg_32 = COPY %0:sreg_32|>>
        bb.1:
        S_NOP 0, implicit <<%1|%0:sreg_32>>
        S_NOP 0, implicit <<%1|%0>>";
    assert_eq!(blamed(text), []);
}

#[test]
fn a_malformed_copy_excuses_only_the_copies_connected_to_it() {
    let text = |source: &str| {
        format!(
            "%0:sreg_64 = IMPLICIT_DEF
             %1:sreg_64 = IMPLICIT_DEF
             %2:sreg_32 = COPY %0
             <<|%3:vgpr_32 = COPY {source}>>"
        )
    };
    assert_eq!(blamed(&text("%0")), []);
    assert_eq!(blamed(&text("%1")), [Rule::CopySize]);
}

#[test]
fn the_output_is_held_to_the_promises_of_the_input() {
    let [input, mut output] = alternatives(
        "<<|dead >>%0:sreg_32 = S_MOV_B32 0
         %1:sreg_32 = COPY %0
         <<%2|%1>>:sreg_32 = COPY %0",
    )
    .map(|body| function("gfx900", &body));
    (output.properties.is_ssa, output.properties.tracks_liveness) = (false, false);
    assert_eq!(verify(&output), []);
    let rules = Vec::from_iter(new_faults(&input, &output).iter().map(|fault| fault.rule));
    assert_eq!(rules, [Rule::DeadFlag, Rule::SingleDefinition]);
}
