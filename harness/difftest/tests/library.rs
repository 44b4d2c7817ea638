//! The library, on a pass that has no Rust implementation.

use difftest::reduce::{Budget, Finding, reduce};
use difftest::{Blame, Config, Llc, Pass, Source, Target, Verdict};

use crate::support::{fixture, llc};

const SDWA: Pass = Pass::of_llc("si-peephole-sdwa", "SI Peephole SDWA");

#[test]
fn a_pass_that_only_llc_has_is_judged_and_reduced() {
    let config = Config::load(None).unwrap();
    let llc = Llc::open(llc().as_ref(), config.limits(None)).unwrap();
    let (judge, target) =
        (config.judge(SDWA, &llc), Target::from_flags("-mtriple=amdgcn -mcpu=gfx900"));
    let judged = |mir: &str| judge.judge(Source { name: "a.mir", mir }, &target).unwrap().remove(0);

    let right = std::fs::read_to_string(fixture("passes/sdwa-sext.mir")).unwrap();
    let outcome = judged(&right);
    assert_eq!((&*outcome.pass, outcome.verdict), ("si-peephole-sdwa", Verdict::Equivalent));
    assert_ne!(outcome.input_hash, outcome.llc_hash);

    // llc selects the high word of a value that is already shifted down.
    let wrong = right.replace("V_ASHRREV_I32", "V_LSHRREV_B32").replace(
        "V_XOR_B32_e64 %2, %1,",
        "V_XOR_B32_sdwa 0, %2, 0, %1, 0, 6, 0, 5, 6, implicit $exec\n    %4:vgpr_32 = V_NOT_B32_e32 %1,",
    );
    let finding = judged(&wrong);
    assert_eq!((finding.verdict, finding.blame), (Verdict::Miscompile, Some(Blame::Llc)));
    let finding = Finding { mir: wrong.clone(), target: target.clone(), outcome: finding };
    let reduced = reduce(&judge, &finding, Budget::default(), |_| {}).unwrap();
    assert!(reduced.is_minimal && !reduced.mir.contains("V_NOT"), "{}", reduced.mir);
}
