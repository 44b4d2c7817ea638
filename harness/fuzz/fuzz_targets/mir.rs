//! Any text is read and printed, or refused with an error that points into it.

#![no_main]

use difftest_mir::{Module, ParseError, ReadOptions, Reading, Style, print_function};

const GPUS: [&str; 4] = ["gfx600", "gfx900", "gfx942", "gfx1250"];
const READINGS: [Reading; 3] = [Reading::LikeLlc, Reading::AnyRelease, Reading::AsPrinted];

libfuzzer_sys::fuzz_target!(|source: &str| {
    // The length chooses the options, so that a case file serves as a seed as it is.
    let (cpu, reading) = (GPUS[source.len() % GPUS.len()], READINGS[source.len() % READINGS.len()]);
    let options = ReadOptions { cpu, reading, ..ReadOptions::default() };
    let check = |error: ParseError| assert!(source.get(error.span).is_some());
    let Ok(module) = Module::parse(source).map_err(check) else { return };
    module.print_ir(&options);
    for text in module.functions() {
        let Ok(function) = text.parse(&options).map_err(check) else { continue };
        for style in [Style::Full, Style::Readable, Style::Minimal] {
            print_function(&function, style);
        }
    }
});
