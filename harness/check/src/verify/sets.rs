//! Disjoint sets of the numbers below some count.

pub(super) struct Sets(Vec<usize>);

impl Sets {
    pub(super) fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    /// The member that stands for the whole set.
    pub(super) fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    /// The member that stood for `into` stands for both.
    pub(super) fn merge(&mut self, member: usize, into: usize) {
        let (root, into) = (self.find(member), self.find(into));
        self.0[root] = into;
    }
}
