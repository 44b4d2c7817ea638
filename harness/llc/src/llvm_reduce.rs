//! LLVM's reducer for IR: finding one, and running it with a test that is a closure.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use difftest_results::Version;
use difftest_system::plain;
use difftest_system::process::{self, Limits};

use crate::dialect::Dialect;
use crate::llc::release_in;
use crate::{Llc, release};

/// The test that llvm-reduce starts, with our folder as `$0` and a candidate as `$1`. It only asks
/// us, so that what is known of llc and of earlier candidates is kept from one test to the next.
const TEST: &str = r#"printf '%s\n' "${1##*/}" > "$0/ask"; read -r answer < "$0/answer"
[ "$answer" = Stop ] && kill -KILL "$PPID"; [ "$answer" = Keep ]"#;
/// In the order that makes a program small soonest. Those that would bring in `poison` or inline
/// calls are left out.
const DELTA_PASSES: [&str; 29] = [
    "strip-debug-info",
    "functions",
    "function-bodies",
    "operands-to-args",
    "instructions",
    "simplify-conditionals-true",
    "simplify-conditionals-false",
    "unreachable-basic-blocks",
    "simplify-cfg",
    "basic-blocks",
    "instructions-to-return",
    "operands-skip",
    "operands-zero",
    "simplify-instructions",
    "arguments",
    "special-globals",
    "aliases",
    "global-variables",
    "global-values",
    "global-objects",
    "function-data",
    "metadata",
    "named-metadata",
    "attributes",
    "target-features-attr",
    "module-data",
    "operand-bundles",
    "volatile",
    "instruction-flags",
];
const MAX_LOG_LINES: usize = 6;

/// What the test says of a candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interest {
    Keep,
    Drop,
    /// Ends the reduction.
    Stop,
}

/// An llvm-reduce that starts.
#[derive(Clone, Debug)]
pub struct LlvmReduce {
    path: PathBuf,
    pub version: Version,
}

impl LlvmReduce {
    pub fn open(path: &Path) -> Result<LlvmReduce> {
        let name = path.display();
        let path = which::which(path).ok().with_context(|| {
            format!("there is no program `{name}`; give --llvm-reduce the path of one")
        })?;
        let version = release_in(&answer_to(&path, "--version")?).map(|it| it.1);
        let version =
            version.with_context(|| format!("`{name} --version` names no LLVM version"))?;
        Ok(LlvmReduce { path, version })
    }

    /// The one of llc's release or else of the nearest, an older before a newer.
    pub fn belonging_to(llc: &Llc) -> Result<LlvmReduce> {
        let major = llc.version.major;
        let beside = |llc: &Path| llc.canonicalize().map(|it| it.with_file_name("llvm-reduce"));
        let mut others = release::at_hand();
        others.sort_by_key(|it| (it.0 > major, it.0.abs_diff(major)));
        let paths = [llc.path.with_file_name("llvm-reduce"), format!("llvm-reduce-{major}").into()];
        let of_others = others.iter().filter_map(|it| beside(&it.1).ok());
        let mut paths = paths.into_iter().chain(beside(&llc.path)).chain(of_others);
        // A plain `llvm-reduce` on PATH is often the system's, and much older.
        let fits = |it: &LlvmReduce| it.version.major >= release::OLDEST_MAJOR;
        let open = |path: PathBuf| LlvmReduce::open(&path).ok().filter(fits);
        paths.find_map(open).or_else(|| open("llvm-reduce".into())).with_context(|| {
            format!(
                "there is no llvm-reduce beside llc, on PATH or in a fetched release; give \
                 --llvm-reduce, or run `difftest fetch {major}`"
            )
        })
    }

    /// Has `test` judge each candidate. The result is the last that it kept.
    pub fn run(&self, ir: &str, mut test: impl FnMut(&str) -> Interest) -> Result<()> {
        let folder = tempfile::tempdir().with_context(process::temporary_folder_error)?;
        let [input, ask, answer] = ["in.ll", "ask", "answer"].map(|it| folder.path().join(it));
        fs::write(&input, self.readable(ir)).with_context(process::temporary_folder_error)?;
        duct::cmd!("mkfifo", &ask, &answer).run().context("cannot run mkfifo")?;
        // Opened both ways, a pipe neither waits for its other end nor closes with it.
        let open = |path| File::options().read(true).write(true).open(path);
        let (asked, mut answers) = (open(&ask)?, open(&answer)?);
        let known = answer_to(&self.path, "--print-delta-passes")?;
        let mut passes = DELTA_PASSES.to_vec();
        passes.retain(|pass| known.split_whitespace().any(|it| it == *pass));
        let mut args = ["--test=/bin/sh", "--test-arg=-c"].map(String::from).to_vec();
        args.extend([TEST, "."].map(|word| format!("--test-arg={word}")));
        args.extend([format!("--delta-passes={}", passes.join(",")), "in.ll".to_owned()]);
        let command = duct::cmd(&self.path, args).dir(folder.path()).env("TMPDIR", folder.path());

        let mut was_stopped = false;
        let ran = std::thread::scope(|scope| {
            let reducer = scope.spawn(|| {
                let ran = process::capture(&command, b"", Limits::default());
                writeln!(&asked).map_err(Into::into).and(ran)
            });
            let names = BufReader::new(&asked).lines().map_while(Result::ok);
            for name in names.take_while(|name| !name.is_empty()) {
                let candidate = fs::read_to_string(folder.path().join(name));
                let interest = candidate.map_or(Interest::Drop, |it| test(&it));
                was_stopped |= interest == Interest::Stop;
                writeln!(answers, "{interest:?}")?;
            }
            reducer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        let log = &ran.stderr[ran.stderr.find("error:").unwrap_or(0)..];
        ensure!(
            was_stopped || ran.ending.is_success(),
            "llvm-reduce {} {}; give --llvm-reduce one of llc's release\n{}",
            self.version,
            ran.ending,
            plain::block(log, MAX_LOG_LINES)
        );
        Ok(())
    }

    /// llc's flags give the triple, which this release may spell otherwise.
    fn readable(&self, ir: &str) -> String {
        let ir = Dialect::of(self.version).ir(ir).0;
        ir.split_inclusive('\n').filter(|line| !line.starts_with("target triple")).collect()
    }
}

fn answer_to(program: &Path, flag: &str) -> Result<String> {
    let ran = process::capture(&duct::cmd!(program, flag), b"", Limits::default())
        .with_context(|| format!("cannot start {}", program.display()))?;
    Ok(ran.stdout + &ran.stderr)
}
