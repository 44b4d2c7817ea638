//! What llc calls a pass.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PassInfo {
    /// As `-run-pass` takes it.
    pub argument: &'static str,
    /// As a stack dump and the verifier print it.
    pub name: &'static str,
}

impl PassInfo {
    /// Under this, llc only reads and prints.
    pub(crate) const NONE: PassInfo = PassInfo { argument: "none", name: "none" };

    /// Whether llc's stack dump shows it at work.
    pub fn is_running_in(self, log: &str) -> bool {
        log.contains(&format!("Running pass '{}'", self.name))
    }
}
