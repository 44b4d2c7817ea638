//! Tests of the search and its steps, with no llc: what must stay is some text.

mod steps;
mod validity;

use difftest_mir::ReadOptions;
use difftest_reduce::{Candidate, Search};

/// Reduces the function `f` of `mir` while `holds` is true of a candidate. Also counts the batches.
fn reduce(mir: &str, cpu: &str, mut holds: impl FnMut(&Candidate) -> bool) -> (Candidate, usize) {
    let mut search = Search::new(mir, "f", &ReadOptions { cpu, ..ReadOptions::default() });
    let mut batches = 0;
    while let Some(batch) = search.next_batch() {
        let first = batch.candidates().position(&mut holds);
        search.answer(batch, first);
        batches += 1;
    }
    (search.best().expect("the input itself holds").clone(), batches)
}
