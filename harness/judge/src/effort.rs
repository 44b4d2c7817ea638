//! How hard the checks look at an output.

#[derive(Clone, Copy)]
pub(crate) enum Effort {
    Full,
    /// The same, with trials even on what is proved. That is a test of the proof.
    Doubting,
    /// A proof with no solver and a few trials, and a few more after a suspicion.
    Quick,
}
