//! The sentences that the terminal, Markdown and HTML share. Each is safe to print.

use std::collections::BTreeMap;

use difftest_results::{
    ALL_PASSES, Blame, Checked, LlcInfo, Outcome, Run, RunKind, SkipReason, Verdict,
};
use difftest_system::plain;

use crate::Summary;
use crate::category::Category;
use crate::summary::Moved;

/// Such as `1,204 functions`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

pub(crate) fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// With a capital, unless it begins with a name, and a full stop.
pub(crate) fn sentence(text: &str) -> String {
    let mut text = text.to_owned();
    let first_word = text.split(' ').next().unwrap_or_default();
    if first_word != "llc" && first_word.chars().all(|c| c.is_ascii_lowercase()) {
        text.get_mut(..1).map(str::make_ascii_uppercase);
    }
    if text.ends_with('.') { text } else { text + "." }
}

pub(crate) fn llc(llc: &LlcInfo) -> String {
    let assertions = if llc.assertions { " with assertions" } else { "" };
    plain::line(&format!("llc {}{assertions}", llc.version))
}

/// What was tested.
pub(crate) fn subject(run: &Run) -> String {
    let tested = run.llc.as_ref().map_or("check".to_owned(), llc);
    let fuzzed = if run.kind == RunKind::Fuzz { ", fuzzed" } else { "" };
    let shard = run.shard.map_or(String::new(), |shard| format!(", shard {shard}"));
    let other = run.comparison.as_ref().map_or(String::new(), |other| {
        let name = other.llc.as_ref().map_or("an unnamed llc".to_owned(), llc);
        let kind = if other.baseline.is_some() { "a baseline from " } else { "" };
        format!(", against {kind}{name}")
    });
    let pass = match run.pass.as_deref() {
        Some(ALL_PASSES) => ", all passes".to_owned(),
        pass => pass.map_or(String::new(), |pass| format!(", {}", plain::line(pass))),
    };
    format!("{tested}{pass}{fuzzed}{shard}{other}")
}

pub(crate) fn headline(summary: &Summary) -> String {
    if let Some(explanation) = &summary.explanation {
        return explanation.headline();
    }
    let noun = if summary.run.comparison.is_some() { "new finding" } else { "finding" };
    let unit = match summary.run.kind {
        RunKind::Fuzz => "reduced case",
        _ if summary.run.pass.as_deref() == Some(ALL_PASSES) => "change",
        _ => "function",
    };
    let functions = count(summary.total(), unit);
    let mut line = match summary.count(Category::Failing) {
        0 => format!("Nothing unexpected in {functions}"),
        1 => format!("1 {noun} in {functions}"),
        failing => {
            let causes = count(summary.groups(Category::Failing).len(), "cause");
            format!("{} with {causes} in {functions}", count(failing, noun))
        }
    };
    let others = [
        (summary.count(Category::Fixed), "fixed"),
        (summary.tagged("known"), "known"),
        (summary.count(Category::Worse), "of those worse"),
        (summary.count(Category::Unchanged), "unchanged"),
        (summary.moved, "moved"),
    ];
    let others =
        others.iter().filter(|it| it.0 > 0).map(|&(n, word)| format!("{} {word}", grouped(n)));
    let others: Vec<_> = others.collect();
    if !others.is_empty() {
        line += &format!(" ({})", others.join(", "));
    }
    if !summary.wrong_programs.is_empty() {
        line += &format!(
            ", but llc compiles {} wrongly",
            count(summary.wrong_programs.len(), "program")
        );
    }
    let rejected = summary.verdicts.get(&Verdict::Rejected).copied().unwrap_or(0);
    if summary.run.comparison.is_some() && rejected > summary.total() / 2 {
        line += &format!(", but the pass never ran on {}", grouped(rejected));
    }
    let run = &summary.run;
    let in_part = SkipReason::GenericPasses.text();
    let skipped = run.skipped.iter().filter(|it| it.reason != in_part).count()
        + if run.shard.is_none() { run.passed_over } else { 0 };
    if skipped > summary.batches && run.filter.is_none() {
        let all = grouped(skipped + summary.batches);
        line +=
            &format!(", but most was skipped: {} of {all} files and RUN lines", grouped(skipped));
    }
    line
}

pub(crate) fn blame(blame: Blame, run: &Run) -> &'static str {
    match blame {
        Blame::Llc if run.llc.is_none() => "the output is wrong",
        Blame::Llc => "llc is wrong",
        Blame::Rust => "Rust is wrong",
        Blame::Both => "both are wrong",
        Blame::Input => "the input is at fault",
    }
}

pub(crate) fn meaning(verdict: Verdict, has_rust_side: bool) -> &'static str {
    match verdict {
        Verdict::Differs if !has_rust_side => {
            "The checks can neither clear this change nor convict it."
        }
        Verdict::Equivalent if !has_rust_side => {
            "The output behaves as the input does on every state tried."
        }
        Verdict::Miscompile => "An output behaves unlike the input.",
        Verdict::Invalid => "An output fails verification or cannot be read back.",
        Verdict::Crash => "The pass crashed.",
        Verdict::Timeout => "The pass ran out of time.",
        Verdict::Differs => "The text differs, and the checks cannot tell who is right.",
        Verdict::Unsupported => "llc reads this function and difftest does not.",
        Verdict::Rejected => "It was refused before the pass ran.",
        Verdict::Equivalent => {
            "The text differs, and the behaviour is the same on every input tried."
        }
        Verdict::Match => "The outputs are the same, and the checks found nothing.",
    }
}

/// Such as `5 → 7 instructions (+2), ldsSize from 64 to 0`.
pub(crate) fn movement(moved: &Moved) -> String {
    let length = match moved.instructions {
        Some((before, now)) if before == now => {
            format!("still {}", count(now as usize, "instruction"))
        }
        Some((before, now)) => {
            format!("{before} → {now} instructions ({:+})", i64::from(now) - i64::from(before))
        }
        None => String::new(),
    };
    moved.fields.iter().fold(length, |text, field| format!("{text}, {}", plain::line(field)))
}

/// How a result stands against the baseline's.
pub(crate) fn changes(outcome: &Outcome) -> Vec<String> {
    let Some(change) = &outcome.change else { return Vec::new() };
    let mut lines = Vec::new();
    if change.added {
        lines.push("The baseline does not have this function.".to_owned());
    }
    let cause = change.cause_before.as_ref().map_or(String::new(), |cause| format!(": {cause}"));
    lines.extend(
        change
            .verdict_before
            .map(|verdict| format!("The baseline's verdict was {verdict}{cause}.")),
    );
    if change.relowered {
        lines.push("The IR is unchanged, but llc's earlier passes lower it differently.".into());
    } else if change.edited {
        lines.push("The case was edited, so a different output says nothing about llc.".into());
    }
    if let Some((before, now)) = change.counts_before.zip(outcome.counts) {
        let what = if change.lost_fold { "llc lost a fold" } else { "llc's output moved" };
        lines.push(format!(
            "{what}. Its length is {} (was {}), and it rewrites {} (was {}).",
            now.llc,
            before.llc,
            count(now.folded as usize, "instruction"),
            before.folded
        ));
    }
    if !change.fields.is_empty() {
        lines.push(format!("Fields that moved: {}.", change.fields.join(", ")));
    }
    lines
}

/// What the run did not see, and whatever else a reader should know before trusting it.
pub(crate) fn remarks(summary: &Summary) -> Vec<String> {
    let mut lines: Vec<String> = observed(summary).into_iter().collect();
    for fault in summary.faults_gone() {
        let (id, case) = (&fault.id, &fault.case);
        lines.push(format!("The listed fault {id} no longer happens on {case}."));
    }
    lines.extend(against_baseline(summary));
    if summary.flaky > 0 {
        let functions = count(summary.flaky, "function");
        lines.push(format!("Flaky: {functions} crashed or timed out, and then did not."));
    }
    let mut reasons = BTreeMap::<&str, usize>::new();
    for skipped in &summary.run.skipped {
        *reasons.entry(&skipped.reason).or_default() += 1;
    }
    for (reason, times) in reasons.into_iter().take(10) {
        lines.push(format!("{} skipped: {reason}", grouped(times)));
    }
    if summary.run.passed_over > 0 {
        let files = count(summary.run.passed_over, "file");
        lines.push(format!(
            "{files} passed over, where no RUN line names the pass; --all takes them."
        ));
    }
    if summary.run.pass.as_deref() == Some(ALL_PASSES) && summary.run.kind == RunKind::Run {
        lines.push("A function counts once for each run of a pass that changed it.".into());
    } else if summary.later_runs > 0 {
        let later = grouped(summary.later_runs);
        lines.push(format!(
            "A function counts once for each run of the pass; later runs have {later} of the results."
        ));
    }
    lines.extend(tally("Left out for this llc, which does not know them", &summary.left_out));
    lines.extend(tally("Not in difftest's tables, so only carried through", &summary.unknown));
    lines.extend(summary.run.notes.iter().cloned());
    if let Some(command) = &summary.to_explain {
        lines.push(format!(
            "A known fault is still a fault. To see what it does to your program: {command}"
        ));
    }
    lines.iter().map(|line| plain::escaped(line)).collect()
}

fn tally(what: &str, names: &BTreeMap<String, usize>) -> Option<String> {
    const MAX_NAMED: usize = 40;
    let named = names.iter().take(MAX_NAMED).map(|(name, &n)| format!("{name} ({})", grouped(n)));
    let more = names.len().checked_sub(MAX_NAMED + 1).map(|more| format!("and {} more", more + 1));
    (!names.is_empty())
        .then(|| format!("{what}: {}.", named.chain(more).collect::<Vec<_>>().join(", ")))
}

fn observed(summary: &Summary) -> Option<String> {
    let of = |checked| summary.checked.get(&checked).copied().unwrap_or(0);
    let [full, partial, none] = [Checked::Full, Checked::Partial, Checked::None].map(of);
    let changed = full + partial + none;
    (changed > 0).then(|| {
        // Rounded down, so that 100% means all.
        let share = (summary.proved * 1000 / changed) as f64 / 10.0;
        let proved = format!(
            "Changes proved: {} of {} ({share}%).",
            grouped(summary.proved),
            grouped(changed)
        );
        if summary.proved == changed {
            return proved;
        }
        let [full, partial, none] =
            [full.saturating_sub(summary.proved), partial, none].map(grouped);
        let rest = format!("{full} in full, {partial} in part and {none} not at all");
        format!("{proved} Of the rest, trials observed {rest}.")
    })
}

fn against_baseline(summary: &Summary) -> Vec<String> {
    let Some(other) = &summary.run.comparison else { return Vec::new() };
    let shared = summary.total() - summary.added;
    // A shard or a filter is expected to cover only part of the baseline.
    let partial = summary.run.shard.is_some() || summary.run.filter.is_some();
    let absent = if partial { 0 } else { other.functions.saturating_sub(shared) };
    let counts = [
        (summary.edited, "Edited since the baseline, so not compared by output"),
        (summary.added, "Not in the baseline"),
        (absent, "In the baseline and not in this run"),
    ];
    let counts = counts.iter().filter(|it| it.0 > 0);
    let mut lines: Vec<_> =
        counts.map(|&(n, what)| format!("{what}: {}.", count(n, "function"))).collect();
    if shared == 0 && summary.added > 0 {
        lines.push("Nothing matched the baseline. Is it of the same cases?".into());
    }
    lines
}
