//! What a bisect found.

use crate::{Behaviour, EndsDiffer, Mark};

/// Where in a line of points the change lies.
pub struct Located {
    /// The last point that is like the older end.
    pub unchanged: String,
    /// The last point that was judged and is not like the newer end.
    pub before: String,
    /// The points after that, up to the first that is like the newer end. The others were skipped.
    pub suspects: Vec<String>,
}

/// One point that was tried.
pub struct TriedPoint {
    pub point: String,
    pub label: String,
    pub mark: Mark,
    /// An error says why it was skipped.
    pub seen: Result<Behaviour, String>,
}

impl TriedPoint {
    pub fn summary(&self) -> String {
        self.seen.as_ref().map_or_else(String::clone, Behaviour::to_string)
    }
}

pub struct Bisection {
    pub case: String,
    pub input: String,
    pub is_lowered: bool,
    pub change: EndsDiffer,
    pub steps: Vec<TriedPoint>,
    pub found: Located,
}

impl Bisection {
    /// Whether it names one release or commit, and not a range.
    pub fn is_exact(&self) -> bool {
        self.found.suspects.len() == 1
    }

    pub fn step(&self, point: &str) -> &TriedPoint {
        self.steps.iter().find(|step| step.point == point).expect("only tried points are found")
    }

    pub fn after(&self) -> &TriedPoint {
        self.step(&self.found.suspects[self.found.suspects.len() - 1])
    }
}
