//! Any text gives targets or an error, and a target that is printed reads back the same.

#![no_main]

use difftest::{Case, Lines, Pass};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let targets = Case::Mir(text.to_owned()).targets(Pass::SI_FOLD_OPERANDS.info, Lines::All, None);
    for target in targets.unwrap_or_default().runs {
        // No shell word can hold a NUL.
        if !target.flags().concat().contains('\0') {
            assert_eq!(shlex::split(&target.to_string()), Some(target.flags()));
        }
    }
});
