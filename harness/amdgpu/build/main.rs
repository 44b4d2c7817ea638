//! Turns the committed tables into statics, so that a lookup needs no work at start-up.

#[path = "../src/name_hash.rs"]
mod name_hash;
mod opcodes;
mod processors;
mod registers;
mod table;

fn main() {
    println!("cargo::rerun-if-changed=tables");
    println!("cargo::rustc-env=TABLES_LLVM_VERSION={}", table::llvm_version());
    opcodes::generate();
    registers::generate();
    processors::generate();
}
