//! Why a function is at fault or in doubt, and the words for it.

use std::fmt;

use difftest_check::Rule;

#[derive(Clone, Debug)]
pub(crate) enum Reason {
    NotSsaForPass,
    NotSsaForChecks,
    LeavesSsa,
    /// A rule of our verifier.
    Broken(Rule),
    /// The names of the fields.
    FieldsDiffer(String),
    /// The first that does.
    AttributesDiffer(String),
    DefinedTwice,
    /// With the parser's message.
    NotReadBack(String),
    NotReadBackByLlc(String),
    /// In the words of llc, the parser, the interpreter or a panic.
    Quoted(String),
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotSsaForPass => {
                f.write_str("the function is not in SSA form, and the pass runs only on SSA")
            }
            Self::NotSsaForChecks => {
                f.write_str("the input is not in SSA form, which the checks need")
            }
            Self::LeavesSsa => f.write_str("the pass leaves SSA form, which the checks need"),
            Self::Broken(rule) => f.write_str(rule.message()),
            Self::FieldsDiffer(names) => {
                write!(f, "the fields above the body differ, and no check reads those: {names}")
            }
            Self::AttributesDiffer(name) => write!(f, "the IR functions differ in `{name}`"),
            Self::DefinedTwice => f.write_str("another function has this name"),
            Self::NotReadBack(error) => write!(f, "the output cannot be read back: {error}"),
            Self::NotReadBackByLlc(error) => write!(f, "llc cannot read the output back: {error}"),
            Self::Quoted(words) => f.write_str(words),
        }
    }
}
