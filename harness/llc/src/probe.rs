//! Asking llc which passes it has.

use std::sync::{Arc, PoisonError};

use anyhow::{Context, Result, bail};
use difftest_results::{DEFAULT_TRIPLE, Target};

use crate::pipeline::{self, Pipeline};
use crate::{Llc, PassInfo};

const EMPTY_IR: &[u8] = b"define void @f() { ret void }";
const EMPTY_MIR: &[u8] = b"---\nname: f\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n";
/// Any release knows it, and the pipeline is the same for every GPU.
const GPU: &str = "gfx900";
/// A name that is further than this many edits from a pass is not taken for a slip.
const MAX_SLIP: usize = 3;

impl Llc {
    /// The pipeline without options.
    pub fn pipeline(&self) -> Result<Arc<Pipeline>> {
        self.pipeline_with(&[])?.with_context(|| self.no_pipeline())
    }

    pub(crate) fn no_pipeline(&self) -> String {
        format!("{} does not list its passes under -print-after-all", self.path.display())
    }

    pub(crate) fn pipeline_with(&self, options: &[String]) -> Result<Option<Arc<Pipeline>>> {
        let mut known = self.probed.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pipeline) = known.get(options) {
            return Ok(pipeline.clone());
        }
        let pipeline = Pipeline::read(&self.print_after_all(options, EMPTY_IR)?).map(Arc::new);
        Ok(known.entry(options.to_owned()).or_insert(pipeline).clone())
    }

    /// The machine pass that `-run-pass` knows as `argument`. An error says why there is none.
    pub fn find_pass(&self, argument: &str) -> Result<PassInfo> {
        let pipeline = self.pipeline()?;
        let is_it = |pass: &PassInfo| pass.argument == argument;
        if let Some(pass) = pipeline.ssa_passes().find(is_it) {
            return Ok(pass);
        }
        let generic = self.pipeline_with(&["-global-isel".to_owned()])?;
        let unchecked = [
            (pipeline.on_ir(), "works on LLVM IR"),
            (pipeline.selection(), "is instruction selection"),
            (pipeline.after_ssa(), "runs after SSA form"),
            (generic.as_ref().map_or(&[], |it| it.selection()), "is a generic pass of GlobalISel"),
        ];
        if let Some((_, why)) = unchecked.iter().find(|it| it.0.iter().any(|run| is_it(&run.pass)))
        {
            bail!(
                "`{argument}` {why}, and is not checked; give a pass on SSA machine code, or `all`"
            );
        }
        let alone = [format!("-run-pass={argument}"), "-x=mir".to_owned()];
        let log = self.print_after_all(&alone, EMPTY_MIR)?;
        if let Some((pass, _)) = pipeline::passes_in(&log).find(|it| it.1 && is_it(&it.0)) {
            return Ok(pass);
        }
        let names: Vec<&str> = pipeline.ssa_passes().map(|it| it.argument).collect();
        let nearest = names.iter().map(|name| (edits(name, argument), name)).min();
        match nearest.filter(|it| it.0 <= MAX_SLIP) {
            Some((_, name)) => {
                bail!("llc {} has no machine pass `{argument}`; did you mean {name}?", self.version)
            }
            None => bail!(
                "llc {} has no machine pass `{argument}`; give `all`, or one of {}",
                self.version,
                names.join(", ")
            ),
        }
    }

    fn print_after_all(&self, options: &[String], input: &[u8]) -> Result<String> {
        let (triple, cpu) = (Some(DEFAULT_TRIPLE.to_owned()), Some(GPU.to_owned()));
        let mut args = self.spelling_of(&Target { triple, cpu, ..Target::default() }).flags();
        args.extend_from_slice(options);
        args.extend(["-print-after-all", "-", "-o", "-"].map(String::from));
        Ok(self.run(&args, input)?.stderr)
    }
}

/// The Levenshtein distance.
fn edits(one: &str, other: &str) -> usize {
    let mut row: Vec<usize> = (0..=other.len()).collect();
    for (done, a) in one.bytes().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], done + 1);
        for (at, b) in other.bytes().enumerate() {
            let best = (diagonal + usize::from(a != b)).min(row[at] + 1).min(row[at + 1] + 1);
            diagonal = std::mem::replace(&mut row[at + 1], best);
        }
    }
    row[other.len()]
}
