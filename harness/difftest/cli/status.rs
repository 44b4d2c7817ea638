//! How a command that could run ended. One that could not run returns an error instead.

use difftest_report::Summary;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Clean,
    Findings,
}

impl Status {
    pub(crate) fn after_printing(summary: &Summary) -> Status {
        summary.print();
        if summary.fails() { Status::Findings } else { Status::Clean }
    }
}
