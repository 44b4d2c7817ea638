//! Running the pass on the files in `cases/`.

use difftest_fold::Trace;
use difftest_mir::{Module, ReadOptions, print_inst};
use std::fs;
use std::path::{Path, PathBuf};

pub(crate) fn cases_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../cases")
}

pub(crate) fn case_files() -> Vec<PathBuf> {
    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten();
    let files = entries(cases_folder()).flat_map(|family| entries(family.unwrap().path()));
    let paths = files.map(|file| file.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "mir")).collect()
}

/// One function after the pass, under one target.
pub(crate) struct Folded {
    pub(crate) function: String,
    pub(crate) trace: Trace,
    pub(crate) instructions: Vec<String>,
}

/// Folds every function under each RUN line.
pub(crate) fn fold_file(path: &Path) -> Vec<Folded> {
    let text = fs::read_to_string(path).unwrap();
    let module = Module::parse(&text).unwrap();
    let mut results = Vec::new();
    for run_line in text.lines().filter(|line| line.starts_with("# RUN:")) {
        let flag = |name| run_line.split(' ').find_map(|it| it.strip_prefix(name)).unwrap_or("");
        let (triple, cpu, features) = (flag("-mtriple="), flag("-mcpu="), flag("-mattr="));
        let options = ReadOptions { triple, cpu, features, ..ReadOptions::default() };
        for function in module.functions() {
            let mut func = function.parse(&options).unwrap();
            let trace = difftest_fold::run(&mut func);
            let instructions = func.all_insts().map(|inst| print_inst(&func, inst)).collect();
            results.push(Folded { function: func.name, trace, instructions });
        }
    }
    results
}
