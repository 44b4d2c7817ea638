//! `difftest fuzz --from-ir`.

use crate::support::{Ran, Sandbox, llc};

fn fuzz(sandbox: &Sandbox, args: &str) -> Ran {
    let fixed = ["fuzz", "--from-ir", "--timeout=60", "--llc", &llc()].map(str::to_owned);
    sandbox.difftest(fixed.into_iter().chain(args.split_whitespace().map(str::to_owned)))
}

#[test]
fn a_fault_is_reached_from_ir_and_reduced_to_a_program_and_a_lit_test() {
    let sandbox = Sandbox::new();
    fuzz(&sandbox, "-mcpu=gfx1250 --pass si-fold-operands --seed 3 --count 25 --out out").exits(0);
    let rows = sandbox.results("out");
    let row = rows.iter().find(|it| it["known"] == "bf16-inline-in-high-half").expect("the fault");
    let file = row["file"].as_str().unwrap();
    let ir = sandbox.read(file);
    assert!(ir.contains("@bf16_inline_in_high_half(") && ir.matches("\n  ").count() <= 6, "{ir}");
    assert!(sandbox.read(&file.replace(".ll", ".mir")).contains("CHECK-LABEL: name: bf16_inline"));
    sandbox.run(file);
    assert!(sandbox.rows(&["known"]).contains(&"bf16-inline-in-high-half".to_owned()));
}

#[test]
fn the_rewrites_of_any_pass_steer_a_search_that_repeats_on_any_number_of_cores() {
    let sandbox = Sandbox::new();
    for jobs in [1, 2] {
        let args = "-mcpu=gfx900 --pass si-shrink-instructions --seed 1 --count 60";
        let ran = fuzz(&sandbox, &format!("{args} -j{jobs} --save-batches b{jobs} --out o{jobs}"));
        ran.says("Judged 60 functions, 5 of them mutants").says("--count=60").says("--from-ir");
    }
    assert_eq!(sandbox.read("b1/batch-2.ll"), sandbox.read("b2/batch-2.ll"));
    let coverage = sandbox.read("o1/findings/coverage.tsv");
    assert!(coverage.contains("rewrite\tsi-shrink-instructions +V_"), "{coverage}");
}

#[test]
fn it_takes_no_cases_to_mutate() {
    fuzz(&Sandbox::new(), "a.ll").exits(2).says("cannot be used with");
}
