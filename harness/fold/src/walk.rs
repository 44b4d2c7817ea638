//! The order in which instructions and folds are tried. The output depends on it.

use crate::analysis::{depth_first, next_outside_bundle};
use crate::pass::{Folded, Pass};
use crate::simplify::m0::KnownM0;
use crate::simplify::{select, zero_high_bits};
use crate::{agpr, moves, output_modifier, propagate};
use difftest_mir::{Block, Inst};

pub(crate) fn fold_function(pass: &mut Pass) {
    for block in depth_first(pass.func) {
        fold_block(pass, block);
        if pass.budget.is_used_up() {
            break;
        }
        agpr::phi_cache::fold(pass, block);
    }
    pass.extended.clear_stale_kills(pass.func, &pass.replayer, &pass.budget);
}

fn fold_block(pass: &mut Pass, block: Block) {
    let mut m0 = KnownM0::default();
    let mut next = pass.func.first_inst(block);
    while let Some(inst) = next.filter(|_| !pass.budget.is_used_up()) {
        pass.budget.spend(1);
        // Taken first, so that what a fold puts right after `inst` is not visited.
        next = next_outside_bundle(pass.func, inst);
        if !pass.func.is_removed(inst) {
            fold_inst(pass, inst, &mut m0);
        }
    }
}

fn fold_inst(pass: &mut Pass, inst: Inst, m0: &mut KnownM0) -> Option<Folded> {
    // The move that a select leaves is folded onward at once.
    select::fold(pass, inst);
    if moves::source(pass.func, inst).is_some() {
        return m0.fold_move(pass, inst).or_else(|| propagate::fold(pass, inst));
    }
    m0.pass_over(pass.func, inst);
    zero_high_bits::fold(pass, inst)
        .or_else(|| agpr::reg_sequence::fold(pass, inst))
        .or_else(|| agpr::phi::fold(pass, inst))
        .or_else(|| agpr::load::fold(pass, inst))
        .or_else(|| output_modifier::omod::fold(pass, inst))
        .or_else(|| output_modifier::clamp::fold(pass, inst))
}
