//! Handing one release the MIR or the IR that another printed.
//!
//! What has another spelling there is respelled. What is left out is either at its default, or
//! only a hint, and is named in the result. Lines keep their numbers.

mod denormals;
mod ir;
mod keys;
mod literals;

use std::borrow::Cow;
use std::collections::BTreeSet;

use difftest_amdgpu::Change;

pub use self::keys::release_that_printed;
pub use self::literals::{with_exact_floats, with_numbered_waits, with_plain_scalars};
use crate::Failure;
use difftest_results::Version;
use difftest_system::pattern;

/// The field that let a whole function ignore the sign of a zero.
pub const NO_SIGNED_ZEROS: &str = "noSignedZerosFPMath";

pattern!(UNKNOWN_KEY = r"^unknown key '(.*)'$");

/// The names of what was left out.
pub(super) type LeftOut = BTreeSet<String>;

/// What one llc can read.
pub(super) struct Dialect {
    version: Version,
    /// Keys outside our table that llc called unknown, such as those of a release after ours.
    refused_keys: Vec<String>,
    has_denormal_fpenv: bool,
}

impl Dialect {
    pub(super) fn of(version: Version) -> Dialect {
        // An llc that has the new attribute ignores the old one, so a build of trunk has to refuse
        // the new one before it gets the old.
        let has_denormal_fpenv = version.release().has(Change::DenormalFpenv);
        Dialect { version, refused_keys: Vec::new(), has_denormal_fpenv }
    }

    /// Takes note of a refusal, and tells whether it is worth trying again.
    pub(super) fn learn(&mut self, failure: &Failure) -> bool {
        let construct = failure.construct.as_deref().unwrap_or("");
        if construct.starts_with(denormals::KEYWORD)
            && !self.version.surely_has(Change::DenormalFpenv)
        {
            return std::mem::take(&mut self.has_denormal_fpenv);
        }
        let Some(key) = UNKNOWN_KEY.captures(&failure.reason).map(|it| it[1].to_owned()) else {
            return false;
        };
        let is_news = !self.refused_keys.contains(&key);
        self.refused_keys.push(key);
        is_news
    }

    pub(super) fn function<'a>(&self, text: &'a str) -> (Cow<'a, str>, LeftOut) {
        let (mut text, left_out) = self.without_unknown_keys(text);
        // Even an llc that prints `+inf` in a function cannot read it there.
        rewrite(&mut text, with_exact_floats);
        if !self.version.surely_has(Change::TypedScalars) {
            rewrite(&mut text, with_plain_scalars);
        }
        (text, left_out)
    }

    fn lacks(&self, since: u32) -> bool {
        self.version.last_whole_major() < since
    }
}

/// Whether the text changed.
pub(super) fn rewrite(text: &mut Cow<str>, change: impl FnOnce(&str) -> Cow<str>) -> bool {
    match change(text) {
        Cow::Owned(changed) if changed != **text => {
            *text = changed.into();
            true
        }
        _ => false,
    }
}
