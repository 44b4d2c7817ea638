//! llc's flags, as far as they mean something to the pass alone.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{Parser, ValueEnum};
use difftest_amdgpu::Release;
use difftest_results::parse_release;

const EXAMPLES: &str = "\
Every flag may be written as llc takes it: -mcpu=gfx900, -mcpu gfx900 or --mcpu=gfx900.

Examples:
  difftest fold -mtriple=amdgcn -mcpu=gfx900 case.mir -o -
  difftest fold --llvm 23 -mtriple=amdgpu9.42 case.mir
  difftest fold -mcpu=gfx1100 -run-pass=none -simplify-mir < case.mir";

/// Run the Rust pass alone on a MIR file, and print what llc would
#[derive(Parser)]
#[command(name = "difftest fold", no_binary_name = true, after_help = EXAMPLES)]
pub(super) struct Flags {
    /// The MIR to read; `-` is standard input
    #[arg(default_value = "-")]
    pub file: PathBuf,
    /// Where to write; `-` is standard output
    #[arg(short, value_name = "OUT", default_value = "-")]
    pub output: PathBuf,
    /// The release of LLVM whose output to print
    #[arg(long, value_name = "RELEASE", value_parser = parse_release)]
    #[arg(default_value = Release::DEFAULT.major().to_string())]
    pub llvm: Release,
    /// The target triple [default: the file's own, or amdgcn]
    #[arg(long, value_name = "TRIPLE", overrides_with = "mtriple")]
    pub mtriple: Option<String>,
    /// Replaces the architecture in the triple
    #[arg(long, value_parser = ["amdgcn", "amdgpu"], overrides_with = "march")]
    pub march: Option<String>,
    /// The GPU, for functions with no target-cpu attribute
    #[arg(long, value_name = "GPU", overrides_with = "mcpu")]
    pub mcpu: Option<String>,
    /// Features to switch on or off, such as +wavefrontsize64
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true)]
    pub mattr: Vec<String>,
    /// The passes to run, in order; `none` only reads and prints
    #[arg(long, visible_alias = "passes", value_name = "PASS", value_delimiter = ',')]
    #[arg(default_value = "si-fold-operands")]
    pub run_pass: Vec<Pass>,
    /// Leave out every field that has its default
    #[arg(long, value_name = "BOOL", value_parser = BoolishValueParser::new())]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(overrides_with = "simplify_mir")]
    pub simplify_mir: Option<bool>,
    /// `null` writes nothing; with the others the output is MIR, as with llc's -run-pass
    #[arg(long, value_name = "TYPE", value_parser = ["asm", "obj", "null"])]
    pub filetype: Option<String>,
    /// Has no effect; `difftest check` verifies
    #[arg(long, value_name = "BOOL", value_parser = BoolishValueParser::new())]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    verify_machineinstrs: Vec<bool>,
    /// Has no effect, as with llc's -run-pass
    #[arg(short = 'O', value_name = "LEVEL", value_parser = ["0", "1", "2", "3"])]
    optimization: Vec<String>,
    /// Has no effect: the input is always MIR
    #[arg(short = 'x', value_parser = ["mir"])]
    language: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Pass {
    SiFoldOperands,
    None,
}

impl Flags {
    /// `-mtriple` with the architecture of `-march`; empty if there is no `-mtriple`.
    pub(super) fn triple(&self) -> String {
        match (&self.march, self.mtriple.as_deref()) {
            (Some(arch), Some(triple)) => {
                format!("{arch}{}", &triple[triple.find('-').unwrap_or(triple.len())..])
            }
            (_, triple) => triple.unwrap_or("").to_owned(),
        }
    }

    /// Exits with a usage message if the flags are wrong.
    pub(super) fn from_llc_spelling(arguments: Vec<OsString>) -> Flags {
        let mut is_value = false;
        Flags::parse_from(arguments.into_iter().map(|argument| {
            let Some(text) = argument.to_str().filter(|_| !std::mem::take(&mut is_value)) else {
                return argument;
            };
            let respelled = respelled(text);
            // In `-mattr -xnack`, the second word only looks like a flag.
            is_value = respelled == "--mattr";
            respelled.into()
        }))
    }
}

/// llc takes one dash or two before any flag; clap wants one before a letter and two before a word.
fn respelled(argument: &str) -> String {
    let Some(flag) = argument.strip_prefix("--").or(argument.strip_prefix('-')) else {
        return argument.to_owned();
    };
    match flag.split('=').next().unwrap_or(flag) {
        "" => argument.to_owned(),
        "o" | "x" | "h" | "O" | "O0" | "O1" | "O2" | "O3" => format!("-{flag}"),
        _ => format!("--{flag}"),
    }
}
