//! The flags that tell llc which GPU to compile for.

use std::fmt;

/// A set of target flags, the same however a command line spelled and ordered them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Target {
    pub triple: Option<String>,
    pub arch: Option<String>,
    pub cpu: Option<String>,
    /// The entries of every `-mattr`, in order, such as `+wavefrontsize64`.
    pub features: Vec<String>,
}

impl Target {
    /// The flags as llc's arguments.
    pub(crate) fn flags(&self) -> Vec<String> {
        let features = (!self.features.is_empty()).then(|| self.features.join(","));
        [
            ("mtriple", &self.triple),
            ("march", &self.arch),
            ("mcpu", &self.cpu),
            ("mattr", &features),
        ]
        .into_iter()
        .filter_map(|(flag, value)| Some(format!("-{flag}={}", value.as_ref()?)))
        .collect()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.flags().join(" "))
    }
}
