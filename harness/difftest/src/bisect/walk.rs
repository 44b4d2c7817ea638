//! Trying the ends and then the points between, and telling the user how it goes.

use anyhow::{Result, anyhow};
use difftest_llc::Llc;
use difftest_results::{Behaviour, Bisection, EndsDiffer, Located, Mark, TriedPoint};
use difftest_system::plain;

use super::history::{History, Results};
use super::search::Search;
use super::subject::Subject;

pub(super) struct Walk<'a, H> {
    pub history: H,
    subject: &'a Subject<'a>,
    older: Results,
    change: EndsDiffer,
    /// Every point tried, beginning with the two ends.
    steps: Vec<TriedPoint>,
}

impl<'a, H: History> Walk<'a, H> {
    /// Tries the ends of `line`, and fails unless they differ.
    pub(super) fn begin(subject: &'a Subject<'a>, mut history: H, line: &[String]) -> Result<Self> {
        let ends = [&line[0], &line[line.len() - 1]];
        let left = Search::new(line.len()).steps_left();
        announce(1, left + 1, &history.label(ends[0]), ", the older end");
        let older = history.trial(ends[0], &|llc| subject.lower_and_judge(llc))?;
        let older = older.map_err(|why| unusable(&history, "--good", &why))?;
        if !older.left_out.is_empty() {
            let names = older.left_out.iter().cloned().collect::<Vec<_>>().join(", ");
            anstream::eprintln!("  left out of the IR, because it does not know them: {names}");
        }
        announce(2, left, &history.label(ends[1]), ", the newer end");
        let judge = |llc: &Llc| subject.judge_newer_end(llc, &older.inputs);
        let newer = history.trial(ends[1], &judge)?;
        let newer = newer.map_err(|why| unusable(&history, "--bad", &why))?;

        let mut changes = subject.changes(&older, &newer).inspect_err(|_| history.settled())?;
        let change = changes.remove(0);
        introduce(&change, &changes);
        let step = |point: &String, mark, behaviour: &Behaviour| TriedPoint {
            point: point.clone(),
            label: history.label(point),
            mark,
            seen: Ok(behaviour.clone()),
        };
        let steps = vec![
            step(ends[0], Mark::Older, &change.older),
            step(ends[1], Mark::Newer, &change.newer),
        ];
        Ok(Walk { history, subject, older, change, steps })
    }

    /// Searches `line`, which begins before the change and ends after it.
    pub(super) fn narrow(&mut self, line: &[String]) -> Result<Located> {
        let mut search = Search::new(line.len());
        while let Some(at) = search.next() {
            let mark = self.visit(&line[at], search.steps_left() - 1)?;
            search.mark(at, mark);
        }
        Ok(Located {
            unchanged: line[search.last_unchanged()].clone(),
            before: line[search.before()].clone(),
            suspects: line[search.before() + 1..=search.after()].to_vec(),
        })
    }

    /// Tries `point`, unless that was done. About `left` more are to follow.
    pub(super) fn visit(&mut self, point: &str, left: u32) -> Result<Mark> {
        if let Some(step) = self.steps.iter().find(|step| step.point == point) {
            return Ok(step.mark);
        }
        let label = self.history.label(point);
        announce(self.steps.len() + 1, left, &label, "");
        let inputs = self.older.inputs.iter();
        let inputs = inputs.filter(|it| it.pass == self.change.older.outcome.pass);
        let judge = |llc: &Llc| self.subject.judge(llc, inputs.clone());
        let trial = self.history.trial(point, &judge)?;
        let seen = trial.and_then(|results| results.behaviour_on(&self.change.older.outcome));
        let mark = seen.as_ref().map_or(Mark::Skipped, |behaviour| self.change.mark(behaviour));
        let step = TriedPoint { point: point.to_owned(), label, mark, seen };
        let likeness = match mark {
            Mark::Older => "like the older end",
            Mark::Newer => "like the newer end",
            Mark::Third => "a third behaviour",
            Mark::Skipped => "skipped",
        };
        anstream::eprintln!("  {likeness}: {}", plain::line(&step.summary()));
        self.steps.push(step);
        Ok(mark)
    }

    pub(super) fn conclude(self, found: Located) -> Bisection {
        self.history.settled();
        let outcome = &self.change.older.outcome;
        Bisection {
            case: self.subject.name.clone(),
            input: self.subject.input(&self.older, outcome).to_owned(),
            is_lowered: self.subject.is_ir(),
            change: self.change,
            steps: self.steps,
            found,
        }
    }
}

fn unusable(history: &impl History, end: &str, why: &str) -> anyhow::Error {
    history.settled();
    anyhow!("{end} is of no use as an end: {why}")
}

fn announce(step: usize, left: u32, label: &str, role: &str) {
    anstream::eprintln!("step {step}, about {left} left: {}{role}", plain::line(label));
}

fn introduce(change: &EndsDiffer, others: &[EndsDiffer]) {
    const MAX_NAMED: usize = 5;
    let outcome = &change.older.outcome;
    let followed = if change.is_of_fault() { "the finding in" } else { "the output for" };
    let mut lines = vec![
        format!("following {followed} {} ({})", outcome.title_with_pass(), outcome.target),
        format!("  older end: {}", change.older),
        format!("  newer end: {}", change.newer),
    ];
    let mut names: Vec<&str> = others.iter().map(|it| &*it.older.outcome.function).collect();
    names.retain(|name| *name != outcome.function);
    names.sort_unstable();
    names.dedup();
    if !names.is_empty() {
        let more = if names.len() > MAX_NAMED { " and more" } else { "" };
        names.truncate(MAX_NAMED);
        lines.push(format!("  also changed, for --function: {}{more}", names.join(", ")));
    }
    lines.iter().for_each(|line| anstream::eprintln!("{}", plain::line(line)));
}
