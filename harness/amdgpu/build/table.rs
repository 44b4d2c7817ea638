//! Reading the extractor's tables, and writing Rust source.

use std::fmt::{Debug, Display};
use std::path::Path;
use std::str::FromStr;
use std::{env, fs};

fn text(name: &str) -> String {
    fs::read_to_string(format!("tables/{name}.tsv")).expect("the tables are committed")
}

pub(crate) fn llvm_version() -> String {
    let text = text("gpus");
    let mut words = text.split(' ').skip_while(|&word| word != "LLVM");
    words.nth(1).expect("a table opens with its LLVM version").to_owned()
}

pub(crate) fn rows<const COLUMNS: usize>(name: &str) -> Vec<[String; COLUMNS]> {
    let cells = |line: &str| line.split('\t').map(str::to_owned).collect::<Vec<_>>().try_into();
    let text = text(name);
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| cells(line).expect("each row has every column")).collect()
}

pub(crate) fn number<T: FromStr<Err: Debug>>(cell: &str) -> T {
    cell.parse().expect("the cell holds a number")
}

/// The `[first, count, step]` of each run in a cell.
pub(crate) fn runs(cell: &str) -> impl Iterator<Item = [usize; 3]> {
    cell.split_whitespace().map(|run| {
        let mut fields = run.split(':').map(number);
        [(); 3].map(|()| fields.next().unwrap_or(1))
    })
}

pub(crate) fn numbers(cell: &str) -> impl Iterator<Item = usize> {
    runs(cell).flat_map(|[first, count, step]| (0..count).map(move |nth| first + nth * step))
}

/// A `BitSet` expression that can hold numbers below `limit`.
pub(crate) fn bit_set(members: impl IntoIterator<Item = usize>, limit: usize) -> String {
    let mut words = vec![0u64; limit.div_ceil(64)];
    for member in members {
        words[member / 64] |= 1 << (member % 64);
    }
    format!("BitSet({words:?})")
}

pub(crate) fn joined(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| format!("{item},")).collect()
}

/// A static array, one element to a line.
pub(crate) fn array(name: &str, element: &str, items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<String> = items.into_iter().collect();
    format!("static {name}: [{element}; {}] = [\n{}\n];\n", items.len(), items.join(",\n"))
}

/// A `Words` static. The compiler takes a large table much faster as bytes than as source.
pub(crate) fn words(name: &str, words: &[u16]) -> String {
    write(name, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>());
    format!("static {name}: Words = Words(include_bytes!({name:?}));\n")
}

pub(crate) fn write(name: &str, contents: impl AsRef<[u8]>) {
    let folder = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&folder).join(name), contents).expect("OUT_DIR is writable");
}
