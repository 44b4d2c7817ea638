//! The flags that tell llc which GPU to compile for.

use std::fmt;

use difftest_amdgpu::{Feature, Subtarget};

/// The triple for a case that names none. It takes kernels and graphics shaders alike.
pub(crate) const DEFAULT_TRIPLE: &str = "amdgcn";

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
    /// The triple or the architecture, whichever llc goes by.
    pub(crate) fn architecture(&self) -> Option<&str> {
        self.arch.as_deref().or(self.triple.as_deref())
    }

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
    /// The flags as a shell would take them.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-+=,._".contains(c);
        let quoted = |flag: String| match shlex::try_quote(&flag) {
            Ok(quoted) if !flag.chars().all(is_plain) => quoted.into_owned(),
            _ => flag,
        };
        f.write_str(&self.flags().into_iter().map(quoted).collect::<Vec<_>>().join(" "))
    }
}

pub(crate) fn is_known_gpu(name: &str) -> bool {
    Subtarget::gpus().any(|gpu| gpu == name)
}

pub(crate) fn is_known_feature(name: &str) -> bool {
    Feature::from_name(name).is_some()
}
