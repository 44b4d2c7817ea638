//! Uninterpreted steps, and the side effects that the two functions must have in common.

use super::execute::{Walk, name_of};
use super::memory::Extent;
use super::{Failure, Path, Prover, Unproved};
use crate::interp::bits::{mix, mix_all};
use crate::interp::graph::{Facts, Kind, Node, Operands};
use crate::interp::program::{Depends, MicroOp, Opaque, Reach, SideEffects};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// How deep in a value an undefined part is looked for.
const MOST_CASES: u32 = 6;

pub(super) struct Effect {
    step: usize,
    /// The same for its counterpart: what it is, its place or its address, and the writes before it.
    name: u64,
    key: u64,
    lanes: Node,
    operands: Operands,
}

impl Prover<'_> {
    /// Returns the step's name, and its results.
    pub(super) fn opaque(
        &mut self,
        walk: &mut Walk,
        index: usize,
        opaque: Opaque,
        operands: &mut Operands,
        lanes: Node,
    ) -> (u64, Operands) {
        let (side, program) = (walk.side, &self.programs[walk.side]);
        let step = &program.steps[index];
        let address = program.address_position(step);
        if let Some(nth) = address {
            operands[nth] = self.settle(side, operands[nth]);
        }
        let extent = address.and_then(|nth| self.extent(walk, step, opaque, nth, operands));
        let version = walk.memory.version(opaque.memory.follows, extent);
        let is_vector = step.reach != Reach::Scalar;
        if !opaque.side_effects.is_observed() {
            if opaque.commutes && operands[0] > operands[1] {
                operands.swap(0, 1);
            }
            let crosses_lanes = opaque.depends == Depends::OtherLanes;
            operands.extend(crosses_lanes.then_some(lanes));
            let varies = is_vector && opaque.depends != Depends::Nothing;
            let facts =
                Facts { varies, crosses_lanes, segment: version.segment, ..Facts::default() };
            let name = name_of(opaque.key, operands);
            if opaque.side_effects == SideEffects::Reads {
                self.loads[side].push((name, walk.segment, index));
            }
            return (
                name,
                self.drawn(walk, index, mix(opaque.key, version.name), operands, facts, lanes),
            );
        }
        let place = match address.filter(|_| opaque.is_plain_store()) {
            Some(nth) => {
                name_of(operands[nth].0.into(), more_address(opaque, &operands[nth + 1..]))
            }
            None => {
                walk.ordinal += 1;
                walk.ordinal
            }
        };
        let place = mix_all([opaque.key, walk.segment.into(), place]);
        let name = mix(place, version.name);
        walk.memory.write(opaque.memory.writes, extent, name);
        let observed = if is_vector { lanes } else { Node::ONE };
        self.effects[side].push(Effect {
            step: index,
            name,
            key: opaque.key,
            lanes: observed,
            operands: operands.clone(),
        });
        let facts = Facts { varies: is_vector, segment: walk.segment, ..Facts::default() };
        (place, self.drawn(walk, index, place, &[], facts, lanes))
    }

    /// `nth` is the address among its sources.
    fn extent(
        &mut self,
        walk: &Walk,
        step: &MicroOp,
        opaque: Opaque,
        nth: usize,
        operands: &[Node],
    ) -> Option<Extent> {
        let (bytes, program) = (opaque.memory.bytes?, &self.programs[walk.side]);
        let source = program.sources(step)[nth];
        let raw = self.read(walk.side, walk.cells, source.field, walk.exec);
        let (base, constant) = match self.graph.value(raw) {
            Some(constant) => (Node::ZERO, constant),
            None => self.graph.without_addend(raw, source.field.bits),
        };
        let base = name_of(
            mix(base.0.into(), opaque.memory.addressing),
            more_address(opaque, &operands[nth + 1..]),
        );
        Some(Extent {
            base,
            offset: (constant as i64).wrapping_add(source.displacement()?.into()),
            bytes,
        })
    }

    /// Holds the side effects of the latest segment against each other.
    pub(super) fn compare_effects(&mut self, path: &Path) {
        let [old, new] = std::mem::take(&mut self.effects);
        let mut by_name: FxHashMap<u64, VecDeque<&Effect>> = FxHashMap::default();
        let is_in_order = old.iter().map(|it| it.name).eq(new.iter().map(|it| it.name));
        for effect in old.iter().filter(|_| !is_in_order) {
            by_name.entry(effect.name).or_default().push_back(effect);
        }
        for (nth, effect) in new.iter().enumerate() {
            let paired = if is_in_order {
                Some(&old[nth])
            } else {
                by_name.get_mut(&effect.name).and_then(VecDeque::pop_front)
            };
            // One at another address has no counterpart, and this may show why.
            let Some(model) = paired
                .or(old.get(nth))
                .filter(|it| it.key == effect.key && it.operands.len() == effect.operands.len())
            else {
                return self.fail(Unproved::SideEffect(1, effect.step).into());
            };
            for (&expected, &actual) in model.operands.iter().zip(&effect.operands) {
                self.require([expected, actual], model.lanes, path, effect.step);
            }
            if paired.is_none() {
                return self.fail(Unproved::SideEffect(1, effect.step).into());
            }
        }
        if let Some(lost) = by_name.values().flatten().map(|it| it.step).min() {
            self.fail(Unproved::SideEffect(0, lost).into());
        }
    }

    /// The output's value has to be the input's in these lanes, where that is defined.
    pub(super) fn require(&mut self, [old, new]: [Node; 2], lanes: Node, path: &Path, step: usize) {
        if old == new || self.failure.is_some() {
            return;
        }
        let possible = self.graph.both(lanes, path.possible);
        if !self.refines(old, new, possible, MOST_CASES) {
            self.fail(Failure {
                reason: Unproved::Value(step),
                goal: Some([old, new, lanes, path.reach]),
            });
        }
    }

    fn refines(&mut self, old: Node, new: Node, lanes: Node, depth: u32) -> bool {
        let is_filled_in = self.implicit_defs.contains(&old) && !self.implicit_defs.contains(&new);
        if old == new || lanes == Node::ZERO || is_filled_in {
            return true;
        }
        let is_open = self.graph.facts(old).is_undefined && depth > 0;
        let by_cases = is_open
            && match self.graph.kind(old) {
                _ if old == Node::UNDEFINED => self.graph.fits(new, 32),
                Kind::Field(Node::UNDEFINED, _, bits) => self.graph.fits(new, bits),
                Kind::Join(high, low, at) => {
                    [(high, at, 127 - at), (low, 0, at)].into_iter().all(|(old, offset, bits)| {
                        let new = self.graph.field(new, offset, bits);
                        self.refines(old, new, lanes, depth - 1)
                    })
                }
                Kind::Select(condition, a, b) => {
                    let cases = match self.graph.kind(new) {
                        Kind::Select(same, a, b) if same == condition => [a, b],
                        _ => [new; 2],
                    };
                    let parts =
                        [self.graph.both(lanes, condition), self.graph.without(lanes, condition)];
                    self.refines(a, cases[0], parts[0], depth - 1)
                        && self.refines(b, cases[1], parts[1], depth - 1)
                }
                _ => false,
            };
        by_cases
            || self.are_equal(old, new)
            || lanes != Node::ONE && {
                let [old, new] = [old, new].map(|it| self.graph.select(lanes, it, Node::ZERO));
                self.are_equal(old, new)
            }
    }
}

/// A buffer's address has more parts, which follow the data.
fn more_address(opaque: Opaque, rest: &[Node]) -> &[Node] {
    rest.get(usize::from(opaque.is_plain_store())..)
        .filter(|_| opaque.memory.is_buffer)
        .unwrap_or_default()
}
