//! The flags that tell llc which GPU to compile for.

use std::fmt;

use difftest_amdgpu::{Feature, Release, Subtarget, architecture_of_gpu, gpu_in_triple};
use difftest_mir::{ReadOptions, Reading};

/// The triple for a case that names none. It takes kernels and graphics shaders alike.
pub const DEFAULT_TRIPLE: &str = "amdgcn";

/// A set of target flags, the same however a command line spelled and ordered them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Target {
    pub triple: Option<String>,
    pub arch: Option<String>,
    pub cpu: Option<String>,
    /// The entries of every `-mattr`, in order, such as `+wavefrontsize64`.
    pub features: Vec<String>,
}

impl Target {
    /// The triple or the architecture, whichever llc goes by.
    pub fn architecture(&self) -> Option<&str> {
        self.arch.as_deref().or(self.triple.as_deref())
    }

    /// The GPU that `-mcpu` names, or else the triple.
    pub fn gpu(&self) -> Option<String> {
        self.cpu.clone().or_else(|| gpu_in_triple(self.architecture()?))
    }

    /// The same target for an llc that knows only `amdgcn`.
    pub fn as_amdgcn(&self) -> Target {
        Target { cpu: self.gpu(), ..self.with_architecture(DEFAULT_TRIPLE, DEFAULT_TRIPLE) }
    }

    /// The same target for an llc that knows only `amdgpu`.
    pub fn as_amdgpu(&self) -> Target {
        let gpu = self.gpu();
        let named = gpu.as_deref().and_then(architecture_of_gpu).filter(|it| !it.is_empty());
        Target { cpu: gpu, ..self.with_architecture(named.unwrap_or("amdgpu"), "amdgpu") }
    }

    fn with_architecture(&self, in_triple: &str, alone: &str) -> Target {
        let respelled = |triple: &str| match triple.split_once('-') {
            Some((_, rest)) => format!("{in_triple}-{rest}"),
            None => in_triple.to_owned(),
        };
        let triple = self.triple.as_deref().map(respelled);
        Target { triple, arch: self.arch.as_ref().map(|_| alone.to_owned()), ..self.clone() }
    }

    /// Reads back what [`fmt::Display`] writes.
    pub fn from_flags(flags: &str) -> Target {
        let words = shlex::split(flags).unwrap_or_default();
        let value =
            |flag: &str| words.iter().find_map(|it| Some(it.strip_prefix(flag)?.to_owned()));
        let features =
            value("-mattr=").unwrap_or_default().split_terminator(',').map(String::from).collect();
        Target {
            triple: value("-mtriple="),
            arch: value("-march="),
            cpu: value("-mcpu="),
            features,
        }
    }

    /// Equal for the spellings of one target.
    pub fn canonical(&self) -> String {
        let gpu = self.gpu().unwrap_or_default();
        let gpu = architecture_of_gpu(&gpu).filter(|it| !it.is_empty()).unwrap_or(&gpu);
        let system = self.triple.as_deref().unwrap_or("").split('-').skip(1);
        let system: String = system.filter(|part| !["amd", "unknown"].contains(part)).collect();
        format!("{gpu} {system} {}", self.features.join(","))
    }

    pub fn subtarget(&self, release: Release) -> Subtarget {
        self.with_options(Reading::AnyRelease, |it| {
            Subtarget::in_release(release, it.triple, it.cpu, it.features)
        })
    }

    /// Lends `work` these flags in the form that our reader takes.
    pub fn with_options<T>(&self, reading: Reading, work: impl FnOnce(ReadOptions) -> T) -> T {
        work(ReadOptions {
            triple: self.triple.as_deref().unwrap_or(""),
            cpu: self.cpu.as_deref().unwrap_or(""),
            features: &self.features.join(","),
            reading,
        })
    }

    /// The flags as llc's arguments.
    pub fn flags(&self) -> Vec<String> {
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

/// Whether any release's tables have it.
pub fn is_known_gpu(name: &str) -> bool {
    Release::with_tables().flat_map(Release::gpus).any(|gpu| gpu == name)
}

pub fn is_known_feature(name: &str) -> bool {
    Feature::from_name(name).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_target_are_canonically_equal() {
        let same = |one, other| {
            Target::from_flags(one).canonical() == Target::from_flags(other).canonical()
        };
        assert!(same("-mtriple=amdgcn-amd-amdhsa -mcpu=fiji", "-mtriple=amdgpu8.03-amd-amdhsa"));
        assert!(same("-march=amdgcn -mcpu=gfx90a -mattr=+a", "-mtriple=amdgpu9.0a-- -mattr=+a"));
        assert!(!same("-mtriple=amdgpu9.00", "-mtriple=amdgpu9.06"));
        assert!(!same("-mtriple=amdgpu9.00", "-mtriple=amdgpu9.00-amd-amdpal"));
        assert!(!same("-mtriple=amdgpu9.00", "-mtriple=amdgpu9.00 -mattr=+a"));
    }
}
