//! The totals and the findings grouped by cause: what each overview of a run shows.
//!
//! Lists are bounded, since the run is not.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use difftest_results::listing::Listing;
use difftest_results::{
    Blame, CaseKind, Checked, DEFAULT_PASS, ListedFault, Outcome, Run, Side, Verdict,
};
use difftest_system::plain;
use xxhash_rust::xxh3::xxh3_64;

use crate::category::{self, Category, lost_fold};
use crate::excerpt::Excerpt;
use crate::explanation::Explanation;
use crate::page_name::page_name;
use crate::{commands, evidence};

const MAX_EXAMPLES: usize = 3;
const MAX_MOVED: usize = 200;

#[derive(Default)]
pub struct Summary {
    pub(crate) run: Run,
    pub(crate) dir: PathBuf,
    /// For each pass that has results, how many have each verdict.
    pub(crate) passes: BTreeMap<String, BTreeMap<Verdict, usize>>,
    /// Only `explain` has one.
    pub(crate) explanation: Option<Explanation>,
    /// The programs that a known fault gets wrong.
    pub(crate) wrong_programs: BTreeSet<String>,
    /// The command that explains the first of them.
    pub(crate) to_explain: Option<String>,
    pub(crate) verdicts: BTreeMap<Verdict, usize>,
    /// Of the functions that a pass changed.
    pub(crate) checked: BTreeMap<Checked, usize>,
    /// Of those, how many are proved.
    pub(crate) proved: usize,
    /// For each key or attribute withheld from llc, from how many functions.
    pub(crate) left_out: BTreeMap<String, usize>,
    /// For each name that no tables have, in how many functions.
    pub(crate) unknown: BTreeMap<String, usize>,
    /// How many pairs of a file and a target have results.
    pub(crate) batches: usize,
    /// How many results are of a later run of the pass.
    pub(crate) later_runs: usize,
    pub(crate) flaky: usize,
    pub(crate) edited: usize,
    pub(crate) added: usize,
    pub(crate) moved: usize,
    /// Lost folds first, then the greatest change in length.
    pub(crate) most_moved: Vec<Moved>,
    tags: BTreeMap<&'static str, usize>,
    groups: HashMap<GroupKey, Group>,
    groups_with_id: HashMap<String, usize>,
    faults_tried: BTreeSet<usize>,
    faults_seen: BTreeSet<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct GroupKey {
    pub category: Category,
    pub pass: String,
    /// For a fixed finding, this and the cause are the ones that it had.
    pub verdict: Verdict,
    pub lost_fold: bool,
    pub blame: Option<Blame>,
    pub known: Option<String>,
    pub cause: String,
}

pub(crate) struct Group {
    pub key: GroupKey,
    /// In order of first appearance, so it holds for this run alone.
    pub number: usize,
    pub count: usize,
    pub flaky: usize,
    /// Smallest first.
    pub examples: Vec<Example>,
    /// Of the smallest example.
    pub evidence: Vec<String>,
    /// Of the smallest example, unless the group is no finding.
    pub excerpt: Option<Excerpt>,
}

/// Names a result, in text that is safe to print.
pub(crate) struct Example {
    pub pass: String,
    pub function: String,
    pub file: String,
    pub target: String,
    pub page: Option<String>,
    pub instructions: Option<usize>,
}

pub(crate) struct Moved {
    pub example: Example,
    pub verdict: Verdict,
    pub lost_fold: bool,
    pub fields: Vec<String>,
    /// The length of llc's output in the baseline and now.
    pub instructions: Option<(u32, u32)>,
}

impl Summary {
    pub(crate) fn new(run: Run, dir: &Path) -> Self {
        Self { explanation: Explanation::of(&run), run, dir: dir.to_owned(), ..Self::default() }
    }

    /// Whether the run has a finding that is neither known nor in the baseline. For `explain`,
    /// whether a pass is convicted.
    pub fn fails(&self) -> bool {
        match &self.explanation {
            Some(explanation) => explanation.culprit().is_some(),
            None => self.count(Category::Failing) > 0,
        }
    }

    /// Whether the reader has to be told which pass each finding is about.
    pub(crate) fn names_passes(&self) -> bool {
        self.passes.keys().any(|pass| pass != DEFAULT_PASS)
    }

    /// A cause or a function, after its pass if that has to be told.
    pub(crate) fn with_pass(&self, pass: &str, text: &str) -> String {
        if self.names_passes() { format!("{pass}: {text}") } else { text.to_owned() }
    }

    pub(crate) fn total(&self) -> usize {
        self.verdicts.values().sum()
    }

    pub(crate) fn count(&self, category: Category) -> usize {
        self.groups.values().filter(|it| it.key.category == category).map(|it| it.count).sum()
    }

    /// How many results have one of [`category::tags`].
    pub(crate) fn tagged(&self, tag: &str) -> usize {
        self.tags.get(tag).copied().unwrap_or(0)
    }

    /// Every group, in the order in which they are shown.
    pub(crate) fn all_groups(&self) -> impl Iterator<Item = &Group> {
        Category::GROUPED.into_iter().flat_map(|category| self.groups(category))
    }

    /// The index's filters that show just this group. Tomorrow it may be under another heading, so
    /// they name one only where they must.
    pub(crate) fn filters_for(&self, key: &GroupKey) -> String {
        let id = key.id();
        match self.groups_with_id[&id] {
            1 => format!("cause={id}"),
            _ => format!("cause={id}&section={}", key.category.word(&self.run)),
        }
    }

    /// The worst verdict first, and within it the most frequent cause.
    pub(crate) fn groups(&self, category: Category) -> Vec<&Group> {
        let mut groups: Vec<_> =
            self.groups.values().filter(|it| it.key.category == category).collect();
        groups
            .sort_by_key(|group| (group.key.verdict, std::cmp::Reverse(group.count), group.number));
        groups
    }

    /// The listed faults whose own case ran, and which nothing showed.
    pub(crate) fn faults_gone(&self) -> Vec<&ListedFault> {
        let tried = self.faults_tried.iter().map(|&at| &self.run.known_faults[at]);
        tried.filter(|fault| !self.faults_seen.contains(&fault.id)).collect()
    }

    /// Counts a result, and returns the number of its group.
    pub(crate) fn record(&mut self, outcome: &Outcome) -> Option<usize> {
        *self
            .passes
            .entry(plain::line(&outcome.pass))
            .or_default()
            .entry(outcome.verdict)
            .or_default() += 1;
        self.explanation.iter_mut().for_each(|it| it.record(outcome));
        *self.verdicts.entry(outcome.verdict).or_default() += 1;
        self.proved += usize::from(outcome.proved == Some(true));
        for tag in category::tags(outcome, &self.run) {
            *self.tags.entry(tag).or_default() += 1;
        }
        if category::is_changed(outcome) {
            *self.checked.entry(outcome.checked).or_default() += 1;
        }
        for key in &outcome.left_out {
            *self.left_out.entry(key.clone()).or_default() += 1;
        }
        for name in &outcome.unknown {
            *self.unknown.entry(name.clone()).or_default() += 1;
        }
        self.later_runs += usize::from(outcome.instance > 0);
        self.flaky += usize::from(outcome.flaky);
        self.record_change(outcome);
        self.record_faults(outcome);
        self.record_wrong_program(outcome);
        GroupKey::of(outcome, &self.run).map(|key| self.record_in_group(key, outcome))
    }

    fn record_change(&mut self, outcome: &Outcome) {
        let Some(change) = &outcome.change else { return };
        self.edited += usize::from(change.edited);
        self.added += usize::from(change.added);
        if change.moved {
            self.moved += 1;
            let moved = Moved {
                example: Example::of(outcome),
                verdict: outcome.verdict,
                lost_fold: change.lost_fold,
                fields: change.fields.clone(),
                instructions: change.counts_before.zip(outcome.counts).map(|(a, b)| (a.llc, b.llc)),
            };
            keep_least(&mut self.most_moved, moved, MAX_MOVED, |moved| {
                (
                    !moved.lost_fold,
                    std::cmp::Reverse(moved.instructions.map(|(a, b)| a.abs_diff(b))),
                )
            });
        }
    }

    fn record_faults(&mut self, outcome: &Outcome) {
        let has_case = |fault: &ListedFault| {
            let case = Path::new(&fault.case);
            case.file_name().is_some() && case.file_name() == Path::new(&outcome.file).file_name()
        };
        self.faults_seen.extend(outcome.known.clone());
        for (at, fault) in self.run.known_faults.iter().enumerate().filter(|it| has_case(it.1)) {
            // A filter may have passed over the faulty function, and another finding may mask it.
            if self.run.filter.is_some() || outcome.verdict.is_finding(false) {
                self.faults_seen.insert(fault.id.clone());
            }
            self.faults_tried.insert(at);
        }
    }

    fn record_wrong_program(&mut self, outcome: &Outcome) {
        let is_users = !self.run.bundled && CaseKind::is_program(&outcome.file);
        if let Some(llc) = self.run.llc.as_ref().filter(|_| is_users && self.explanation.is_none())
            && Category::of(outcome, &self.run).is_known()
        {
            self.wrong_programs.insert(outcome.file.clone());
            self.to_explain.get_or_insert_with(|| commands::explain(outcome, &self.run, llc));
        }
    }

    fn record_in_group(&mut self, key: GroupKey, outcome: &Outcome) -> usize {
        let number = self.groups.len();
        let group = self.groups.entry(key).or_insert_with_key(|key| {
            *self.groups_with_id.entry(key.id()).or_default() += 1;
            let (count, flaky, examples, evidence, excerpt) = Default::default();
            Group { key: key.clone(), number, count, flaky, examples, evidence, excerpt }
        });
        group.count += 1;
        group.flaky += usize::from(outcome.flaky);
        let size = |example: &Example| example.instructions.unwrap_or(usize::MAX);
        let example = Example::of(outcome);
        // The same function under another target is not another example.
        let repeats = |it: &Example| (&it.function, &it.file) == (&example.function, &example.file);
        if !group.examples.iter().any(repeats)
            && keep_least(&mut group.examples, example, MAX_EXAMPLES, size) == 0
        {
            group.evidence = evidence::lines(outcome, &self.run);
            let is_finding = group.key.category != Category::Equivalent;
            group.excerpt = is_finding.then(|| Excerpt::of(outcome, &self.run));
        }
        group.number
    }
}

/// Inserts into a sorted list of bounded length, and returns the place.
fn keep_least<T, K: Ord>(list: &mut Vec<T>, item: T, max: usize, key: impl Fn(&T) -> K) -> usize {
    let place = list.partition_point(|other| key(other) <= key(&item));
    list.insert(place, item);
    list.truncate(max);
    place
}

impl GroupKey {
    pub(crate) fn of(outcome: &Outcome, run: &Run) -> Option<Self> {
        let category = Category::of(outcome, run);
        let mut key = Self {
            category,
            pass: plain::line(&outcome.pass),
            verdict: outcome.verdict,
            lost_fold: false,
            blame: outcome.blame,
            known: None,
            cause: outcome.cause.clone().unwrap_or_default(),
        };
        match category {
            Category::Match => return None,
            Category::Fixed => {
                let change = outcome.change.as_ref()?;
                key.verdict = change.verdict_before?;
                key.cause = change.cause_before.clone().unwrap_or_default();
            }
            Category::Known | Category::Worse => {
                let listed =
                    run.known_faults.iter().find(|it| Some(&it.id) == outcome.known.as_ref());
                key.cause = listed.map_or(key.cause, |fault| fault.cause.clone());
                key.known = outcome.known.as_deref().map(plain::line);
            }
            _ if outcome.lacks_only_proof(run) && !lost_fold(outcome) => {
                key.cause = outcome.cause_of_no_proof()
            }
            _ if category::only_lost_fold(outcome) => {
                (key.verdict, key.lost_fold) = (Verdict::Equivalent, true);
                key.cause = outcome.movement().unwrap_or_else(|| "llc folds less".to_owned());
            }
            _ => {}
        }
        key.cause = plain::line(&key.cause);
        Some(key)
    }

    /// The same in every run. It begins with the cause's words, so that an address still names a
    /// cause that is gone.
    pub(crate) fn id(&self) -> String {
        let (label, what) = (self.label(), self.known.as_ref().unwrap_or(&self.cause));
        // A fixed finding no longer has its blame, which was nearly always llc's.
        let blame = self.blame.filter(|&it| it != Blame::Llc);
        let blame = blame.map_or(String::new(), |blame| blame.to_string());
        let hash = xxh3_64([&*self.pass, &label, &blame, what].join("\0").as_bytes());
        let text = format!("{label} {what}");
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let words: Vec<_> = words.filter(|word| !word.is_empty()).take(8).collect();
        format!("{}-{:010x}", words.join("-"), hash >> 24)
    }

    pub(crate) fn label(&self) -> String {
        if self.lost_fold { "lost fold".to_owned() } else { self.verdict.to_string() }
    }
}

impl Example {
    fn of(outcome: &Outcome) -> Self {
        Self {
            pass: plain::line(&outcome.pass),
            function: outcome.title(),
            file: plain::line(&outcome.file),
            target: plain::line(&outcome.target),
            page: page_name(outcome),
            instructions: input_length(outcome),
        }
    }
}

/// In instructions.
pub(crate) fn input_length(outcome: &Outcome) -> Option<usize> {
    let input = outcome.text(Side::Input);
    let count = || input.map(|text| Listing::new(&text.normalized).instructions().count());
    outcome.counts.map(|counts| counts.input as usize).or_else(count)
}
