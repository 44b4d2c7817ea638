//! The GPUs that a search goes through, each with its generator and the cases that it can mutate.

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Result, ensure};
use difftest_amdgpu::{Release, Subtarget};
use difftest_generate::{Generator, Stage, detach, print_module};
use difftest_judge::{Judge, Pass};
use difftest_llc::{Clang, PassRunner};
use difftest_mir::{Documents, Function, Module, Reading};
use difftest_results::{CaseKind, DEFAULT_TRIPLE, Target};
use rayon::prelude::*;

use crate::case::{self, Lines};
use crate::config::Config;

/// A GPU of each kind that the pass tells apart. Those with AGPRs have folds of their own, so they
/// come more than once.
const GPUS: [(&str, &str); 28] = [
    ("gfx900", ""),
    ("gfx908", ""),
    ("gfx1200", "-real-true16"),
    ("gfx90a", ""),
    ("gfx1100", "+real-true16"),
    ("gfx803", ""),
    ("gfx1030", ""),
    ("gfx942", ""),
    ("gfx1250", "+real-true16"),
    ("gfx600", ""),
    ("gfx908", ""),
    ("gfx1150", "-real-true16,+wavefrontsize64"),
    ("gfx906", ""),
    ("gfx950", ""),
    ("gfx1010", "+wavefrontsize64"),
    ("gfx1200", "+real-true16,+wavefrontsize64"),
    ("gfx700", ""),
    ("gfx90a", "+xnack"),
    ("gfx1100", "-real-true16"),
    ("gfx810", ""),
    ("gfx1250", "-real-true16"),
    ("gfx900", ""),
    ("gfx1010", ""),
    ("gfx1030", "+wavefrontsize64"),
    ("gfx1170", ""),
    ("gfx1310", ""),
    ("gfx1170", "-real-true16,+wavefrontsize64"),
    ("gfx1310", "-real-true16"),
];
/// The bundled cases that are about llc's faults. Mutating them would find what is listed already.
const REGRESSIONS: &str = "cases/regressions";
/// A mutation changes one place, which the rest of a long function only makes slower to judge.
pub(super) const MAX_INSTRUCTIONS: usize = 150;

pub(super) struct Gpu {
    pub(super) target: Target,
    pub(super) subtarget: Subtarget,
    pass: Pass,
    generator: OnceLock<Generator>,
    pub(super) corpus: Vec<Function>,
}

/// The targets that batches take turns on.
pub struct Gpus {
    all: Vec<Gpu>,
    /// Indices into `all`, in the order in which batches take their turns.
    turns: Vec<usize>,
    release: Release,
    pass: Pass,
}

impl Gpu {
    pub(super) fn generator(&self) -> &Generator {
        self.generator.get_or_init(|| {
            let generator = Generator::new(self.subtarget).at(self.stage());
            if self.pass.has_rust_side() { generator } else { generator.without_debug_values() }
        })
    }

    fn stage(&self) -> Stage {
        match self.pass.info.argument {
            "si-fix-sgpr-copies" => Stage::Selected,
            "si-i1-copies" => Stage::WithConditions,
            _ => Stage::Lowered,
        }
    }

    /// Keeps the corpus that llc takes. False if llc does not know the GPU.
    fn try_on(&mut self, judge: &Judge) -> Result<bool> {
        let control = "---\nname: control\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n";
        let text = print_module(&self.corpus) + control;
        let answers = judge.llc.verify(&Documents::split(&text), &self.target)?;
        let mut is_taken = answers.iter().map(|answer| answer.failure.is_none());
        self.corpus.retain(|_| is_taken.next() == Some(true));
        Ok(is_taken.next() == Some(true))
    }
}

impl Gpus {
    /// `only` is the user's target. With no `paths`, the corpus is the bundled cases.
    pub fn gather(
        judge: &Judge,
        config: &Config,
        only: Option<Target>,
        paths: &[PathBuf],
    ) -> Result<Gpus> {
        let mut gpus = Gpus::of(judge, only.clone());
        let clang = Clang::belonging_to(&[judge.llc], Vec::new(), judge.llc.limits);
        for file in case::discover(paths)? {
            if !(paths.is_empty() && file.path.starts_with(REGRESSIONS))
                && (file.is_named || !CaseKind::is_kernel(&file.path))
                && let Ok(case) = file.read(config)
            {
                gpus.add_to_corpus(judge, &clang, &case, only.as_ref())?;
            }
        }
        let gpus = gpus.known_to(judge)?;
        ensure!(
            paths.is_empty() || gpus.corpus() > 0,
            "the given paths have no function to mutate; it must be valid SSA for a GPU of this run, \
             name no global, and have at most {MAX_INSTRUCTIONS} instructions"
        );
        Ok(gpus)
    }

    /// The same GPUs, with no cases to mutate.
    pub fn without_cases(judge: &Judge, only: Option<Target>) -> Result<Gpus> {
        Gpus::of(judge, only).known_to(judge)
    }

    fn of(judge: &Judge, only: Option<Target>) -> Gpus {
        let release = judge.llc.release();
        let mut gpus = Gpus { all: Vec::new(), turns: Vec::new(), release, pass: judge.pass };
        for target in only.map_or_else(|| usual_targets(gpus.release), |it| vec![it]) {
            let at = gpus.find_or_add(target);
            gpus.turns.push(at);
        }
        gpus
    }

    fn known_to(mut self, judge: &Judge) -> Result<Gpus> {
        let is_known = self.all.par_iter_mut().map(|gpu| gpu.try_on(judge));
        let is_known: Vec<bool> = is_known.collect::<Result<_>>()?;
        self.turns.retain(|&at| is_known[at]);
        ensure!(
            !self.turns.is_empty(),
            "llc {} takes no function for {}; give another GPU, or another llc",
            judge.llc.version,
            self.all[0].target
        );
        Ok(self)
    }

    fn find_or_add(&mut self, mut target: Target) -> usize {
        if target.architecture().is_none() {
            target.triple = Some(DEFAULT_TRIPLE.to_owned());
        }
        let subtarget = target.subtarget(self.release);
        self.position(subtarget).unwrap_or_else(|| {
            let (generator, corpus) = Default::default();
            self.all.push(Gpu { target, subtarget, pass: self.pass, generator, corpus });
            self.all.len() - 1
        })
    }

    fn position(&self, subtarget: Subtarget) -> Option<usize> {
        self.all.iter().position(|gpu| gpu.subtarget == subtarget)
    }

    fn add_to_corpus(
        &mut self,
        judge: &Judge,
        clang: &Clang,
        case: &case::Case,
        only: Option<&Target>,
    ) -> Result<()> {
        let pass = if judge.pass.is_all() { Pass::SI_FOLD_OPERANDS } else { judge.pass }.info;
        for target in case.targets(pass, Lines::ForThePass, only).unwrap_or_default().runs {
            let inputs = case.inputs(PassRunner { pass, ..judge.runner(&target) }, clang)?;
            let Some(mir) = inputs.runs.first() else { continue };
            let functions = parse_all(mir, &target, self.release);
            let is_fit = |it: &Function| it.is_ssa() && it.all_insts().count() <= MAX_INSTRUCTIONS;
            for mut function in functions.into_iter().filter(is_fit).filter_map(detach) {
                if only.is_none() && self.position(function.subtarget).is_none() {
                    let (count, at) = (self.all.len(), self.find_or_add(target.clone()));
                    self.turns.extend((at == count).then_some(at));
                }
                if let Some(at) = self.position(function.subtarget)
                    && difftest_check::verify(&function).is_empty()
                {
                    function.name = format!("case{}", self.all[at].corpus.len());
                    self.all[at].corpus.push(function);
                }
            }
        }
        Ok(())
    }

    /// The GPU of a batch, and its number. Those that are `skipped` have no turn, unless all are.
    pub(super) fn for_batch(&self, batch: u64, skipped: impl Fn(usize) -> bool) -> (usize, &Gpu) {
        let left: Vec<usize> = self.turns.iter().copied().filter(|&it| !skipped(it)).collect();
        let turns = if left.is_empty() { &self.turns } else { &left };
        let at = turns[(batch % turns.len() as u64) as usize];
        (at, &self.all[at])
    }

    pub(super) fn target(&self, number: usize) -> &Target {
        &self.all[number].target
    }

    /// How many functions of cases there are to mutate.
    pub fn corpus(&self) -> usize {
        self.all.iter().map(|gpu| gpu.corpus.len()).sum()
    }
}

fn usual_targets(release: Release) -> Vec<Target> {
    let target = |(gpu, features): (&str, &str)| Target {
        cpu: Some(gpu.to_owned()),
        features: features.split_terminator(',').map(str::to_owned).collect(),
        ..Target::default()
    };
    GPUS.into_iter()
        .filter(|(name, _)| release.gpus().any(|gpu| gpu == *name))
        .map(target)
        .collect()
}

/// The functions of a file that can be read.
pub(super) fn parse_all(mir: &str, target: &Target, release: Release) -> Vec<Function> {
    let Ok(module) = Module::parse_for(release, mir) else { return Vec::new() };
    let written = module.functions().filter(|it| it.document().is_some());
    target.with_options(Reading::AnyRelease, |options| {
        written.filter_map(|it| it.parse(&options).ok()).collect()
    })
}
