//! Depth-first orders and dominators, in time near-linear for any graph and without recursion.
//!
//! A graph is a list of successors for each node, and node 0 is its entry.

use smallvec::SmallVec;

pub(super) type Edges = Vec<SmallVec<[usize; 2]>>;

/// Stands for a node, or for its number, where there is none.
pub(super) const NONE: usize = usize::MAX;

/// A depth-first walk. It does not visit the nodes that the entry cannot reach.
pub(super) struct Walk {
    /// The nodes in the order in which they were entered.
    pub preorder: Vec<usize>,
    parent: Vec<usize>,
    /// Each node's place in `preorder`.
    pub entered: Vec<usize>,
    /// How many nodes were left before each. It falls along every edge that closes no cycle.
    pub left: Vec<usize>,
}

impl Walk {
    pub(super) fn new(successors: &Edges) -> Self {
        let unset = || vec![NONE; successors.len()];
        let mut walk =
            Self { preorder: Vec::new(), parent: unset(), entered: unset(), left: unset() };
        let mut stack = Vec::from_iter(successors.first().map(|first| (0, first.iter())));
        if !stack.is_empty() {
            walk.enter(0, NONE);
        }
        let mut finished = 0;
        while let Some((node, rest)) = stack.last_mut() {
            if let Some(&next) = rest.find(|&&next| walk.entered[next] == NONE) {
                walk.enter(next, *node);
                stack.push((next, successors[next].iter()));
            } else {
                walk.left[*node] = finished;
                finished += 1;
                stack.pop();
            }
        }
        walk
    }

    fn enter(&mut self, node: usize, parent: usize) {
        self.entered[node] = self.preorder.len();
        self.parent[node] = parent;
        self.preorder.push(node);
    }

    pub(super) fn reaches(&self, node: usize) -> bool {
        self.entered[node] != NONE
    }

    /// Whether `node` is `root`, or was entered from it.
    pub(super) fn is_under(&self, node: usize, root: usize) -> bool {
        self.reaches(node)
            && self.entered[root] <= self.entered[node]
            && self.left[node] <= self.left[root]
    }
}

/// A walk of the dominator tree, by the algorithm of Lengauer and Tarjan.
pub(super) fn dominator_tree(walk: &Walk, predecessors: &Edges) -> Walk {
    let count = predecessors.len();
    let mut forest = Forest {
        ancestor: vec![NONE; count],
        best: (0..count).collect(),
        semi: walk.entered.clone(),
        path: Vec::new(),
    };
    let mut dominator = vec![NONE; count];
    let mut waiting: Edges = vec![SmallVec::new(); count];
    for &node in walk.preorder.iter().skip(1).rev() {
        for &from in predecessors[node].iter().filter(|&&from| walk.reaches(from)) {
            let best = forest.best_above(from);
            forest.semi[node] = forest.semi[node].min(forest.semi[best]);
        }
        waiting[walk.preorder[forest.semi[node]]].push(node);
        let parent = walk.parent[node];
        forest.ancestor[node] = parent;
        for below in std::mem::take(&mut waiting[parent]) {
            let best = forest.best_above(below);
            dominator[below] = if forest.semi[best] < forest.semi[below] { best } else { parent };
        }
    }
    let mut children: Edges = vec![SmallVec::new(); count];
    for &node in walk.preorder.iter().skip(1) {
        if dominator[node] != walk.preorder[forest.semi[node]] {
            dominator[node] = dominator[dominator[node]];
        }
        children[dominator[node]].push(node);
    }
    Walk::new(&children)
}

/// The part of the walk's tree that has been processed, with its paths shortened as they are used.
struct Forest {
    ancestor: Vec<usize>,
    /// The node with the earliest semidominator on the way up to `ancestor`.
    best: Vec<usize>,
    /// When each node's semidominator was entered.
    semi: Vec<usize>,
    path: Vec<usize>,
}

impl Forest {
    fn best_above(&mut self, node: usize) -> usize {
        let mut top = node;
        while self.ancestor[top] != NONE && self.ancestor[self.ancestor[top]] != NONE {
            self.path.push(top);
            top = self.ancestor[top];
        }
        while let Some(below) = self.path.pop() {
            let above = self.ancestor[below];
            if self.semi[self.best[above]] < self.semi[self.best[below]] {
                self.best[below] = self.best[above];
            }
            self.ancestor[below] = self.ancestor[above];
        }
        self.best[node]
    }
}
