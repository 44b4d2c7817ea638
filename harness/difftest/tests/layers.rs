//! No two modules import each other, directly or through others.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

use crate::support::repository;

type Module = Vec<String>;

/// The code of each module under `root`, without its comments and its tests.
fn modules(root: &Path) -> BTreeMap<Module, String> {
    let files = WalkDir::new(root).into_iter().map(|it| it.unwrap().into_path());
    let module = |file: std::path::PathBuf| {
        let path = file.strip_prefix(root).unwrap().with_extension("");
        let names = path.iter().map(|it| it.to_str().unwrap().to_owned());
        let text = std::fs::read_to_string(&file).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code = code.filter(|line| !line.trim_start().starts_with("//")).collect();
        (names.filter(|it| !["mod", "lib", "main"].contains(&&**it)).collect(), code)
    };
    files.filter(|it| it.is_file()).map(module).collect()
}

/// From each module to those beside it that it, or one inside it, names.
fn imports(modules: &BTreeMap<Module, String>) -> BTreeSet<(Module, Module)> {
    let item =
        Regex::new(r"pub\S* (?:const )?(?:struct|enum|trait|type|fn|const|static) (\w+)").unwrap();
    let top_level =
        Regex::new(r"\b(crate|super)((?:::super)*)::((?:\w+::)*)(\{[^;]*|\w+)").unwrap();
    let mut edges = BTreeSet::new();
    for (from, code) in modules {
        for found in top_level.captures_iter(code) {
            let up = if &found[1] == "crate" { from.len() } else { 1 + found[2].len() / 7 };
            let mut base = from[..from.len() - up].to_vec();
            base.extend(found[3].split_terminator("::").map(str::to_owned));
            for name in found[4]
                .split(',')
                .filter_map(|it| it.trim_matches(['{', '}', ' ']).split(':').next())
            {
                // A name that `base` only re-exports counts for the module that defines it.
                let defines = |code: &String| item.captures_iter(code).any(|it| &it[1] == name);
                let child = [&base[..], &[name.to_owned()]].concat();
                let inside = modules.iter().filter(|it| it.0.starts_with(&base));
                let mut definers = inside.filter(|it| defines(it.1)).map(|it| it.0);
                let to = modules.contains_key(&child).then_some(&child).or(definers.next());
                let to = to.unwrap_or(&base);
                if let Some(at) = from.iter().zip(to).position(|(a, b)| a != b) {
                    edges.insert((from[..=at].to_vec(), to[..=at].to_vec()));
                }
            }
        }
    }
    edges
}

#[test]
fn no_modules_import_each_other() {
    let crates = std::fs::read_dir(repository("harness")).unwrap().map(|it| it.unwrap().path());
    let roots = crates.flat_map(|it| [it.join("src"), it.join("cli")]).filter(|it| it.is_dir());
    let mut circles = Vec::new();
    for root in roots {
        let mut edges = imports(&modules(&root));
        assert!(!edges.is_empty(), "{root:?}");
        // What is left once those that lead nowhere are gone is on a circle.
        while let Some(edge) = edges.iter().find(|(from, to)| {
            !edges.iter().any(|it| it.0 == *to) || !edges.iter().any(|it| it.1 == *from)
        }) {
            edges.remove(&edge.clone());
        }
        circles.extend(edges.iter().map(|(from, to)| format!("{root:?}: {from:?} -> {to:?}")));
    }
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}
