//! The operands that one release prints in a way that another cannot read.

use std::borrow::Cow;

use anyhow::Result;
use difftest_amdgpu::{Change, Release};
use difftest_results::Target;

use crate::Llc;
use crate::dialect::{Dialect, rewrite, with_numbered_waits};
use crate::unknown_names::gpus_named_in;

impl Llc {
    /// IR of any release, as this llc needs it when it is run by hand.
    pub fn in_own_ir(&self, ir: &str) -> String {
        Dialect::of(self.version).ir(ir).0.into_owned()
    }

    /// A whole module, with the IR that may name its GPU.
    pub fn in_own_spelling<'a>(&self, mir: &'a str, target: &Target) -> Result<Cow<'a, str>> {
        let mut text = self.with_own_flag_words(mir)?;
        if !self.version.surely_has(Change::SymbolicWaits) {
            let cpu = || gpus_named_in(mir).next().map(str::to_owned).or(target.gpu());
            let gpu = std::cell::LazyCell::new(|| {
                Target { cpu: cpu(), ..target.clone() }.subtarget(Release::NEWEST)
            });
            rewrite(&mut text, |text| with_numbered_waits(text, || *gpu));
        }
        Ok(text)
    }
}
