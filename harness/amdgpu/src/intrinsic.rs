//! The intrinsics that generic instructions can name.

const NAMES: &str = include_str!("../tables/intrinsics.tsv");

/// The intrinsic's name without the types of an overload: `llvm.amdgcn.exp` for `llvm.amdgcn.exp.f32`.
pub fn intrinsic_base_name(name: &str) -> Option<&'static str> {
    let is_start = |base: &&str| {
        name.strip_prefix(base).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    NAMES.lines().filter(is_start).max_by_key(|base| base.len())
}
