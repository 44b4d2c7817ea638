//! What cargo must be told about the binary.

use std::env;

fn main() {
    // The cases are built in, and cargo would not notice a new one by itself.
    println!("cargo::rerun-if-changed=cases");
    // At a fixed address, the loader has no pointers in the target tables to patch at each start.
    if env::var("TARGET").is_ok_and(|it| it == "x86_64-unknown-linux-gnu")
        && !env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|it| it.contains("crt-static"))
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
