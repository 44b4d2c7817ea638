//! Nothing passes unseen: one changed token is `equivalent` only if it is a hint, or harmless.

use std::sync::LazyLock;

use difftest::{Case, Config, Lines, Outcome, Pass, Source, Target, Verdict, judge_pair};
use difftest_amdgpu::{Generation, Release};
use difftest_check::{Equivalence, Method, Options, compare};
use difftest_mir::{Module, Reading, Style, print_function};
use rayon::prelude::*;
use regex::{Match, Regex};

use crate::support::repository;

/// Changes to each function, times `DIFFTEST_SCALE`.
const CHANGES: usize = 4;

const HINT_FIELDS: [&str; 6] =
    ["occupancy", "maxAlignment", "isSSA", "noPhis", "noVRegs", "hasFakeUses"];
/// Promises, which the output need not repeat.
const DROPPABLE: [&str; 10] =
    ["killed", "dead", "nnan", "ninf", "nsz", "nuw", "nsw", "exact", "disjoint", "nofpexcept"];

static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[-\w.$%]+").unwrap());

/// A function of the bundled cases, as llc would print it.
struct Printed {
    file: String,
    target: Target,
    text: String,
}

struct Change<'a> {
    line: &'a str,
    old: &'a str,
    new: String,
    function: String,
    is_in_body: bool,
}

fn bundled_functions(config: &Config) -> Vec<Printed> {
    let files = walkdir::WalkDir::new(repository("cases")).sort_by_file_name().into_iter();
    let mut printed = Vec::new();
    for path in files.map(|it| it.unwrap().into_path()).filter(|it| it.is_file()) {
        let case = Case::read(&path, config).unwrap();
        let Case::Mir(text) = &case else { continue };
        let Ok(targets) = case.targets(Pass::SI_FOLD_OPERANDS.info, Lines::All, None) else {
            continue;
        };
        let (target, module) = (&targets.runs[0], Module::parse(text).unwrap());
        for function in module.functions() {
            let function = target.with_options(Reading::AnyRelease, |it| function.parse(&it));
            printed.extend(function.ok().filter(|it| it.is_ssa()).map(|it| Printed {
                file: path.display().to_string(),
                target: target.clone(),
                text: print_function(&it, Style::Full),
            }));
        }
    }
    printed
}

/// What kind of token it is, so that another of that kind can take its place.
fn kind(token: &str) -> Option<&str> {
    let prefixes = ["%bb.", "%stack.", "%subreg.", "%", "$vgpr", "$sgpr", "$agpr", "$", "V_", "S_"];
    let is_class = ["sreg_", "sgpr_", "vreg_", "vgpr_", "agpr_", "areg_", "av_"];
    let class = || is_class.iter().any(|it| token.starts_with(it)).then_some("class");
    prefixes.into_iter().find(|it| token.starts_with(it)).or_else(class)
}

fn change<'a>(text: &'a str, random: &mut fastrand::Rng) -> Option<Change<'a>> {
    // The fields have far more tokens than the instructions.
    let body = text.find("\nbody:")?;
    let part =
        if random.u8(..4) == 0 { text.find("\nalignment:")?..body } else { body..text.len() };
    // A field without its key, a document without its end, and a list with another unused
    // register are all the same function.
    let is_syntax = |it: &Match| {
        it.start() < body && text[it.end()..].starts_with(':')
            || text[..it.start()].ends_with("{ id: ") && text[it.end()..].starts_with(", class")
            || ["...", "-"].contains(&it.as_str())
    };
    let tokens: Vec<_> =
        TOKEN.find_iter(text).filter(|it| part.contains(&it.start()) && !is_syntax(it)).collect();
    let chosen = random.choice(&tokens)?;
    let old = chosen.as_str();
    let new = match (old, old.parse::<i64>(), kind(old)) {
        ("true", ..) => "false".into(),
        ("false", ..) => "true".into(),
        (_, Ok(number), _) => {
            (number ^ 1 << random.choice([0, 0, 1, 2, 3, 8, 15, 31])?).to_string()
        }
        (_, _, Some("V_" | "S_")) if random.bool() => {
            let flags = ["nnan", "ninf", "nsz", "nuw", "nsw", "exact", "disjoint", "nofpexcept"];
            format!("{} {old}", random.choice(flags)?)
        }
        (_, _, Some("%")) if random.u8(..4) == 0 => {
            format!("{} {old}", random.choice(["undef", "killed", "dead", "early-clobber"])?)
        }
        (_, _, Some(own)) => {
            let alike = tokens.iter().map(|it| it.as_str()).filter(|it| kind(it) == Some(own));
            random.choice(alike.filter(|it| *it != old).collect::<Vec<_>>())?.to_owned()
        }
        _ => String::new(),
    };
    let start = text[..chosen.start()].rfind('\n')? + 1;
    let function = [&text[..chosen.start()], &new, &text[chosen.end()..]].concat();
    let is_in_body = chosen.start() > body;
    Some(Change { line: text[start..].lines().next()?, old, new, function, is_in_body })
}

/// The manual's list. Any other flag or field has a meaning.
fn is_hint(change: &Change) -> bool {
    let key = change.line.trim_start().split(':').next().unwrap();
    let added = change.new.strip_suffix(change.old).map(str::trim_end);
    let is_dropped = change.new.is_empty();
    HINT_FIELDS.contains(&key)
        || added.is_some_and(|it| ["killed", "dead", "early-clobber"].contains(&it))
        || is_dropped && DROPPABLE.contains(&change.old)
}

/// Only a value can be harmless. That takes a proof, and trials that know nothing of it.
fn is_harmless(change: &Change, printed: &Printed, outcomes: &[Outcome]) -> bool {
    let parse = |text: &str| {
        let module = Module::parse(text).unwrap();
        let function = module.functions().next().unwrap();
        printed.target.with_options(Reading::AsPrinted, |it| function.parse(&it)).unwrap()
    };
    let [before, after] = [&printed.text, &change.function].map(|it| parse(it));
    if print_function(&before, Style::Full) == print_function(&after, Style::Full) {
        let is_default_alignment = change.line.contains("lign") && change.new == "0";
        // GFX12 has neither bit.
        let is_absent = ["ieee:", "dx10-clamp:"].iter().any(|it| change.line.contains(it))
            && before.subtarget.generation() >= Generation::Gfx12;
        return change.is_in_body || is_default_alignment || is_absent;
    }
    let mut options = Options::default();
    (options.method, options.trials) = (Method::Trials, 256);
    // These two doubts are raised only once all that is observed is proved.
    let is_proved = |it: &Outcome| match it.unproved.as_deref() {
        Some(why) => why.contains("the unused result") || why.contains("several undefined"),
        None => it.proved == Some(true),
    };
    change.is_in_body
        && outcomes.iter().all(is_proved)
        && !matches!(compare(&before, &after, &options).outcome, Equivalence::Miscompile(_))
}

#[test]
fn a_changed_token_is_never_equivalent_unless_it_is_a_hint_or_harmless() {
    let config = Config::load(None).unwrap();
    let scale: usize = std::env::var("DIFFTEST_SCALE").map_or(1, |it| it.parse().unwrap());
    let judge = |(seed, printed): (usize, &Printed)| {
        let mut random = fastrand::Rng::with_seed(seed as u64);
        let changes = (0..CHANGES * scale).filter_map(|_| change(&printed.text, &mut random));
        let judged = changes.map(|change| {
            let pair = [&printed.text, &change.function].map(|mir| Source { name: "f.mir", mir });
            let outcomes = judge_pair(pair, &printed.target, Release::DEFAULT, &config.normalizer);
            let passes = outcomes.iter().all(|it| it.verdict == Verdict::Equivalent);
            let Change { line, old, new, .. } = &change;
            (passes && !is_hint(&change) && !is_harmless(&change, printed, &outcomes))
                .then(|| format!("`{old}` to `{new}` in `{}` of {}", line.trim(), printed.file))
        });
        judged.collect::<Vec<_>>()
    };
    let functions = bundled_functions(&config);
    let judged: Vec<Option<String>> = functions.par_iter().enumerate().flat_map(judge).collect();
    assert!(judged.len() > 1000, "only {} changes were made", judged.len());
    let passed: Vec<&str> = judged.iter().flatten().map(String::as_str).collect();
    assert!(
        passed.is_empty(),
        "{} of {} passed:\n{}",
        passed.len(),
        judged.len(),
        passed.join("\n")
    );
}
