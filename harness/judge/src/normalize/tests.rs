use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::Normalizer;

/// The built-in rules, with one of them off.
fn without(rule: &str) -> Normalizer {
    let config = include_str!("../../../../config/difftest.toml");
    let config = config.replacen(&format!("\n{rule} = true"), &format!("\n{rule} = false"), 1);
    config.parse::<toml::Table>().unwrap()["normalizer"].clone().try_into().unwrap()
}

fn rules() -> &'static Normalizer {
    static RULES: LazyLock<Normalizer> = LazyLock::new(|| without("nothing"));
    &RULES
}

fn document(fields: &str, body: &str) -> String {
    format!("---\nname: f\n{fields}body: |\n  bb.0:\n{body}\n...\n")
}

/// Asserts that `rule`, and nothing else, makes two documents equal.
#[track_caller]
fn assert_hidden_by(rule: &str, one: &str, other: &str) {
    assert_eq!(rules().normalize(one), rules().normalize(other));
    let without = without(rule);
    assert_ne!(without.normalize(one), without.normalize(other));
}

#[track_caller]
fn assert_survives(one: &str, other: &str) {
    assert_ne!(rules().normalize(one), rules().normalize(other));
}

#[test]
fn each_rule_about_fields_can_be_switched_off() {
    let bare = document("", "S_NOP 0");
    for (rule, fields) in [
        ("layout", "\n# a comment\n"),
        ("default-fields", "hasWinCFI:  false\nframeInfo:\n  stackSize: 0\n"),
        ("release-fields", "machineFunctionInfo:\n  maxMemoryClusterDWords: 8\n"),
        ("derived-fields", "machineFunctionInfo:\n  argumentInfo:\n    a: { reg: '$sgpr0' }\n"),
        ("register-table", "registers:\n  - { id: 7, class: vgpr_32, preferred-register: '' }\n"),
    ] {
        assert_hidden_by(rule, &bare, &document(fields, "S_NOP 0"));
    }
}

#[test]
fn each_rule_about_the_body_can_be_switched_off() {
    let pair = |part, a, b| {
        format!(
            "%{a}:vgpr_32 = V_ACCVGPR_READ_B32_e64 %0.sub{part}, implicit $exec\n%{b}:agpr_32 = COPY %{a}\n"
        )
    };
    for (rule, one, other) in [
        ("virtual-registers", "%4:vgpr_32 = COPY %9.sub0", "%1:vgpr_32 = COPY %0.sub0"),
        ("metadata-numbers", "DBG_VALUE !12, <0x5567a4268>, !12", "DBG_VALUE !3, <0x7f00>, !3"),
        (
            "inline-asm-classes",
            "INLINEASM &\"\", 0, 2228234 /* regdef:VGPR_32 */, def %0",
            "INLINEASM &\"\", 0, 1245194 /* regdef:VGPR_32 */, def %0",
        ),
        ("agpr-copy-order", &(pair(1, 1, 2) + &pair(0, 3, 4)), &(pair(0, 1, 2) + &pair(1, 3, 4))),
    ] {
        assert_hidden_by(rule, &document("", one), &document("", other));
    }
}

#[test]
fn meaning_in_fields_survives() {
    let mode = "machineFunctionInfo:\n  mode:\n    ieee: ";
    for (one, other) in [
        (format!("{mode}true\n"), format!("{mode}false\n")),
        (
            "stack:\n  - { id: 0,\n      size: 4 }\n".into(),
            "stack:\n  - { id: 0,\n      size: 8 }\n".into(),
        ),
        // The body does not show the class of a register that inline assembly defines.
        (
            "registers:\n  - { id: 5, class: vgpr_32 }\n".into(),
            "registers:\n  - { id: 5, class: agpr_32 }\n".into(),
        ),
        (
            "liveins:\n  - { reg: '$vgpr0', virtual-reg: '%5' }\n".into(),
            "liveins:\n  - { reg: '$vgpr0', virtual-reg: '%6' }\n".into(),
        ),
    ] {
        let body = "INLINEASM &\"\", 0, 10, def %5, def %6";
        assert_survives(&document(&one, body), &document(&other, body));
    }
}

#[test]
fn lookalikes_of_hidden_numbers_survive() {
    for (one, other) in [
        ("INLINEASM &\"mov %1 !2\"", "INLINEASM &\"mov %2 !2\""),
        ("S_BRANCH %bb.1", "S_BRANCH %bb.2"),
        ("S_MOV_B32 %stack.0", "S_MOV_B32 %stack.1"),
        ("1245194 /* regdef:VGPR_32 */", "1245194 /* regdef:AGPR_32 */"),
        ("1245194 /* regdef:VGPR_32 */", "1245195 /* regdef:VGPR_32 */"),
        ("2147483657 /* reguse tiedto:$0 */", "2147549193 /* reguse tiedto:$0 */"),
        ("DBG_VALUE !1, !1", "DBG_VALUE !1, !2"),
    ] {
        assert_survives(&document("", one), &document("", other));
    }
}

/// The choices for each word of an instruction. `%r` stands for the register that it defines.
const WORDS: [&[&str]; 10] = [
    &["", "dead ", "undef ", "early-clobber "],
    &["%r:vgpr_32", "%r:agpr_32", "%r:sreg_32", "%r:vreg_64", "%r:vreg_64_align2", "$m0"],
    &[" = ", " = nsz ", " = nofpexcept "],
    &["COPY ", "V_ACCVGPR_READ_B32_e64 ", "V_MOV_B32_e32 ", "V_MOV_B32_e64 ", "S_MOV_B32 "],
    &["", "killed ", "undef "],
    &["%0", "%1", "%0.sub0", "%0.sub1", "0", "-1", "$vgpr0", "$vgpr1", "%stack.0", "@g"],
    &["", ", 0", ", 1", ", 1245194", ", %0", ", %1"],
    &["", ", implicit $exec", ", implicit $vcc", ", implicit $vcc_lo"],
    &["", ", implicit-def $scc", ", implicit-def dead $scc"],
    &["", " :: (load (s32))", " :: (volatile load (s32))", " :: (load (s64))"],
];

fn instructions() -> impl Strategy<Value = Vec<Vec<&'static str>>> {
    prop::collection::vec(WORDS.map(select).to_vec(), 1..8)
}

fn print(instructions: &[Vec<&str>], number: impl Fn(usize) -> usize) -> String {
    let mut body = "%0:areg_64 = IMPLICIT_DEF\n%1:vgpr_32 = IMPLICIT_DEF\n".to_owned();
    for (index, words) in instructions.iter().enumerate() {
        body += &(words.concat().replace("%r", &format!("%{}", index + 2)) + "\n");
    }
    let register = regex::Regex::new(r"%(\d+)").unwrap();
    let renumber = |it: &regex::Captures| format!("%{}", number(it[1].parse().unwrap()));
    document("", &register.replace_all(&body, renumber))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_change_of_an_opcode_operand_class_or_flag_survives(
        original in instructions(),
        at: prop::sample::Index,
    ) {
        let (rules, at) = (rules(), at.index(original.len()));
        let normalized = rules.normalize(&print(&original, |it| it));
        for (word, choices) in WORDS.iter().enumerate() {
            let mut changed = original.clone();
            let now = choices.iter().position(|it| *it == original[at][word]).unwrap();
            changed[at][word] = choices[(now + 1) % choices.len()];
            prop_assert_ne!(&normalized, &rules.normalize(&print(&changed, |it| it)));
        }
    }

    #[test]
    fn renumbering_does_not_survive(original in instructions(), step in 1..100usize) {
        let renumbered = print(&original, |it| (it * step + 7) % 101);
        prop_assert_eq!(rules().normalize(&print(&original, |it| it)), rules().normalize(&renumbered));
    }

    #[test]
    fn any_text_is_normalized_without_a_panic(
        pieces in prop::collection::vec(select(&[
            "\n", "  ", "é", "%", "1", "!", "<0x", ">", "\"", " /* reg", ":", " */", ",", "body:",
            "registers:", "- { id: ", " }", "---",
        ][..]), 0..40),
    ) {
        prop_assert!(rules().normalize(&pieces.concat()).contains("body: |\n"));
    }
}
