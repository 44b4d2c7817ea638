//! `difftest fold`: the Rust pass alone, as a stand-in for `llc -run-pass=si-fold-operands`.

mod flags;

use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use difftest_amdgpu::{Release, gpu_in_triple, is_amdgpu_triple};
use difftest_judge::diagnostic;
use difftest_mir::{FunctionText, Module, ParseError, ReadOptions, Reading, Style, print_function};
use difftest_system::files;
use rayon::prelude::*;

use self::flags::{Flags, Pass};
use crate::status::Status;

const MAX_INPUT_BYTES: u64 = 1 << 30;
/// Below this, starting threads costs more than they save.
const PARALLEL_FROM_BYTES: usize = 1 << 18;
/// More errors than these in one file are only counted.
const ERRORS_SHOWN: usize = 20;

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Args {
    /// llc's flags and a MIR file; `difftest fold --help` lists them
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

enum Refusal {
    Unreadable(ParseError),
    NotSsa(String),
    OutOfBudget(String),
}

pub(crate) fn execute(args: Args) -> Result<Status> {
    let flags = Flags::from_llc_spelling(args.arguments);
    let (name, source) = read(&flags.file)?;
    let features = flags.mattr.join(",");
    let (triple, cpu) = (flags.triple(), flags.mcpu.as_deref().unwrap_or(""));
    let reading = if flags.llvm.has_own_tables() { Reading::LikeLlc } else { Reading::AnyRelease };
    let options = ReadOptions { triple: &triple, cpu, features: &features, reading };
    warn_of_unknown_names(&options, flags.llvm);

    let module =
        Module::parse_for(flags.llvm, &source).map_err(|error| report(&name, &source, &[error]))?;
    let triple = module.triple(&options);
    ensure!(
        flags.march.is_some() || is_amdgpu_triple(triple),
        "the pass runs only on amdgcn, not on '{triple}'"
    );
    let documents = fold_all(&module, &options, &flags, (&name, &source))?;
    if flags.filetype.as_deref() == Some("null") {
        return Ok(Status::Clean);
    }
    write(&flags.output, &documents)
        .with_context(|| format!("cannot write {}", flags.output.display()))?;
    Ok(Status::Clean)
}

/// The documents to print: the IR, then each function.
fn fold_all(
    module: &Module,
    options: &ReadOptions,
    flags: &Flags,
    (name, source): (&str, &str),
) -> Result<Vec<String>> {
    let functions: Vec<FunctionText> = module.functions().collect();
    let fold = |&text| fold(text, options, flags);
    let (ir, results): (_, Vec<_>) = if source.len() < PARALLEL_FROM_BYTES {
        (module.print_ir(options), functions.iter().map(fold).collect())
    } else {
        rayon::join(|| module.print_ir(options), || functions.par_iter().map(fold).collect())
    };
    let mut documents = vec![ir];
    let mut errors = Vec::new();
    for result in results {
        match result {
            Ok(document) => documents.push(document),
            Err(Refusal::Unreadable(error)) => errors.push(error),
            Err(Refusal::NotSsa(function)) => bail!(
                "{name}: the function '{}' is not in SSA form, which the pass needs",
                function.escape_debug()
            ),
            Err(Refusal::OutOfBudget(function)) => bail!(
                "{name}: the pass used up its budget of steps on the function '{}'; that is a \
                 fault of difftest, so please report it with this file",
                function.escape_debug()
            ),
        }
    }
    if errors.is_empty() { Ok(documents) } else { Err(report(name, source, &errors)) }
}

fn fold(text: FunctionText, options: &ReadOptions, flags: &Flags) -> Result<String, Refusal> {
    let mut function = text.parse(options).map_err(Refusal::Unreadable)?;
    for _ in flags.run_pass.iter().filter(|&&pass| pass == Pass::SiFoldOperands) {
        if !function.is_ssa() {
            return Err(Refusal::NotSsa(function.name));
        }
        if difftest_fold::run(&mut function).ran_out_of_budget() {
            return Err(Refusal::OutOfBudget(function.name));
        }
    }
    let style = if flags.simplify_mir == Some(true) { Style::Minimal } else { Style::Full };
    Ok(print_function(&function, style))
}

/// The file's name for messages, and its text.
fn read(path: &Path) -> Result<(String, String)> {
    let (name, path) = match path.to_str() {
        Some("-") => ("<stdin>".to_owned(), Path::new("/dev/stdin")),
        _ => (path.display().to_string(), path),
    };
    let text = files::read_text(path, MAX_INPUT_BYTES);
    Ok((name.clone(), text.with_context(|| format!("cannot read {name}"))?))
}

fn write(path: &Path, documents: &[String]) -> std::io::Result<()> {
    let mut out: Box<dyn Write> = if path == Path::new("-") {
        Box::new(std::io::stdout().lock())
    } else {
        Box::new(std::fs::File::create(path)?)
    };
    match documents.iter().try_for_each(|document| out.write_all(document.as_bytes())) {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// As llc does, go on without a GPU or feature that the release does not know.
fn warn_of_unknown_names(options: &ReadOptions, release: Release) {
    let warn = |what: &str, name: &str| {
        let style = anstyle::AnsiColor::Yellow.on_default().bold();
        let major = release.tables().major();
        let what_then = if release.is_ahead_of_tables() { "guessing" } else { "ignoring it" };
        anstream::eprintln!(
            "{style}warning:{style:#} LLVM {major} has no {what} '{name}'; {what_then}"
        );
    };
    let named = gpu_in_triple(options.triple).filter(|_| options.cpu.is_empty());
    let gpu = named.as_deref().unwrap_or(options.cpu);
    if !gpu.is_empty() && !release.gpus().any(|known| known == gpu) {
        warn("GPU", gpu);
    }
    for feature in options.features.split(',').map(|feature| feature.trim_start_matches(['+', '-']))
    {
        if !feature.is_empty() && release.feature(&feature.to_lowercase()).is_none() {
            warn("feature", feature);
        }
    }
}

/// Shows each error with its line, and gives the one that ends the command.
fn report(name: &str, source: &str, errors: &[ParseError]) -> anyhow::Error {
    errors.iter().take(ERRORS_SHOWN).for_each(|error| diagnostic::print(name, source, error));
    let count = errors.len();
    anyhow::anyhow!("cannot read {name}: {count} error{}", if count == 1 { "" } else { "s" })
}
