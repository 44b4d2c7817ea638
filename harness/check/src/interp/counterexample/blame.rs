//! Walks back from an observed difference, on both sides at once, to where it begins.

use super::log::{Log, Spot, Write};
use crate::interp::bits::{low_bits, mix_all};
use crate::interp::program::{Action, Dest, Home, Rest, SideEffects, View};
use crate::interp::semantics::Op;
use difftest_amdgpu::{OpcodeFlags, OperandName};
use rustc_hash::FxHashMap;

pub(super) struct Blame {
    /// An operand that differs, in the input and in the output.
    pub read: [Spot; 2],
    /// The output's first wrong result, with the input's for it if there is one. Without this,
    /// the fault is in the operand itself.
    pub wrong: Option<(Write, Option<Write>)>,
}

/// Why a difference proves nothing, and the output's entry that it is about.
pub(super) enum Excuse {
    Undefined(u32),
    Moved(u32),
    Rearranged(u32),
    SpareHalf(u32),
}

pub(super) struct Walker<'a> {
    logs: &'a [Log<'a>; 2],
    /// How often each side made each result, by its signature.
    counts: FxHashMap<u64, [u32; 2]>,
}

fn signature(log: &Log, write: Write) -> u64 {
    let (step, lanes) = (log.step(write.entry), log.entry(write.entry).lanes);
    let bits = low_bits(log.dest(write).field.bits);
    let value = lanes.digest_bits(0, log.value(write), bits);
    if step.action.is_move() {
        let slot = log.sources(write.entry)[write.result as usize].field.slots[0];
        let is_constant = matches!(log.program.homes[slot as usize], Home::Constant(_));
        let opcode = step.origin.map_or(0, |(_, opcode)| opcode.index() as u64);
        return mix_all([value, opcode, is_constant.into()]);
    }
    let identity = step.action.identity().min(step.action.swapped_identity().unwrap_or(u64::MAX));
    let operands = (0..step.sources.len()).map(|it| lanes.digest(0, log.operand(write.entry, it)));
    mix_all([value, identity, log.program.variant(step), operands.fold(0, u64::wrapping_add)])
}

/// Whether the bit is in the high half of a register that a call or a return passes on. The
/// calling convention mostly leaves that half of a 16-bit value free, and MIR does not say when.
fn leaves_in_high_half(log: &Log, spot: Spot) -> bool {
    let leaves = log.step(spot.entry).origin.is_some_and(|(_, opcode)| {
        opcode.desc(log.program.release).is(OpcodeFlags::RETURN | OpcodeFlags::CALL)
    });
    let slot = log.sources(spot.entry)[spot.operand].field.slots[0];
    leaves && spot.bit % 32 >= 16 && matches!(log.program.homes[slot as usize], Home::Physical(_))
}

fn operand_name(log: &Log, entry: u32, nth: usize) -> Option<OperandName> {
    let position = usize::from(log.sources(entry)[nth].operand?);
    log.step(entry).origin?.1.desc(log.program.release).operands().get(position)?.name
}

fn is_data(log: &Log, entry: u32, nth: usize) -> bool {
    use OperandName::{Data0, Data1, Vdata};
    matches!(operand_name(log, entry, nth), Some(Vdata | Data0 | Data1))
}

fn is_address(log: &Log, entry: u32, nth: usize) -> bool {
    use OperandName::{Addr, Saddr, Sbase, Soffset, Srsrc, Vaddr};
    matches!(operand_name(log, entry, nth), Some(Addr | Saddr | Sbase | Soffset | Srsrc | Vaddr))
}

fn zeroes_high_half(dest: &Dest) -> bool {
    (dest.field.shift, dest.field.bits, dest.rest) == (0, 16, Rest::Zeroed)
}

/// Instruction selection uses these on 16-bit values too.
fn keeps_halves_apart(action: Action) -> bool {
    matches!(action, Action::Compute(operation)
        if operation.then.is_none() && matches!(operation.op, Op::Select | Op::And | Op::Or | Op::Xor))
}

impl<'a> Walker<'a> {
    pub(super) fn new(logs: &'a [Log<'a>; 2]) -> Self {
        let mut counts: FxHashMap<u64, [u32; 2]> = FxHashMap::default();
        for (side, log) in logs.iter().enumerate() {
            for entry in 0..log.entries.len() as u32 {
                for result in 0..log.step(entry).dests.len() as u32 {
                    counts.entry(signature(log, Write { entry, result })).or_default()[side] += 1;
                }
            }
        }
        Self { logs, counts }
    }

    /// Whether the other side made no such result.
    pub(super) fn is_unpaired(&self, side: usize, write: Write) -> bool {
        self.counts[&signature(&self.logs[side], write)][1 - side] == 0
    }

    /// Whether the input made the same value in the same way. Moves of one value are too common to
    /// stand for each other, so the output must not have more of them.
    pub(super) fn is_known(&self, write: Write) -> bool {
        let [old, new] = self.counts[&signature(&self.logs[1], write)];
        old > 0 && (new <= old || !self.logs[1].step(write.entry).action.is_move())
    }

    pub(super) fn blame(&self, observed: [Spot; 2]) -> Result<Blame, Excuse> {
        let [old, new] = self.logs;
        self.check_compensation(observed.map(|spot| spot.entry), observed[1].lane)?;
        let mut may_be_spare = leaves_in_high_half(old, observed[0]);
        let mut blame = Blame { read: observed, wrong: None };
        loop {
            let (expected, actual) = (old.history(blame.read[0]), new.history(blame.read[1]));
            if let Some(&made) = expected.last().filter(|_| may_be_spare) {
                if zeroes_high_half(old.dest(made)) {
                    return Err(Excuse::SpareHalf(observed[1].entry));
                }
                may_be_spare = keeps_halves_apart(old.step(made.entry).action);
            }
            let maker = |log: &Log, history: &[Write]| {
                history.last().copied().filter(|it| !log.step(it.entry).action.is_move())
            };
            let (rightly_made, made) = (maker(old, &expected), maker(new, &actual));
            // Some bits of such a result may be fixed, but nothing can count on them.
            let is_undefined = |it: Write| {
                matches!(old.step(it.entry).action, Action::Undefine(_))
                    || old.reads_lane_that_is_off(it.entry)
                    || old.reads_unwritten(it.entry, blame.read[0].lane)
            };
            if rightly_made.is_some_and(is_undefined) || old.is_unwritten(blame.read[0]) {
                return Err(Excuse::Undefined(blame.read[1].entry));
            }
            if rightly_made.is_some_and(|load| self.is_forwarded(load, blame.read[1])) {
                return Err(Excuse::Moved(blame.read[1].entry));
            }
            let alike = |wrong: Write| {
                let same_size = |it: &Write| old.dest(*it).field.bits == new.dest(wrong).field.bits;
                Some((wrong, expected.iter().rev().copied().find(same_size)))
            };
            let Some(made) =
                made.filter(|&it| new.step(it.entry).action.computes() && !self.is_known(it))
            else {
                // The value is a right one in the wrong place: a move took it there, or the reader.
                let is_new_move =
                    |it: &Write| new.step(it.entry).action.is_move() && !self.is_known(*it);
                let first_move = actual.iter().rev().copied().find(is_new_move);
                return Ok(Blame { wrong: first_move.map_or(blame.wrong, alike), ..blame });
            };
            let entries = rightly_made.map(|it| [it.entry, made.entry]);
            let Some((entries, differing)) =
                entries.and_then(|it| Some((it, self.differing(it, blame.read[1].lane)?)))
            else {
                return Ok(Blame { wrong: alike(made), ..blame });
            };
            let [right, wrong] = [old.step(entries[0]), new.step(entries[1])];
            let is_opaque = matches!(wrong.action, Action::Opaque(_));
            let same_variant = old.program.variant(right) == new.program.variant(wrong);
            match differing.first() {
                Some(&read) if same_variant => {
                    self.check_compensation(entries, read[1].lane)?;
                    blame = Blame { read, wrong: alike(made).filter(|_| !is_opaque) };
                }
                None if is_opaque
                    && rightly_made.is_some_and(|it| it.result == made.result)
                    && same_variant
                    && self.same_lanes(entries) =>
                {
                    return Err(Excuse::Moved(made.entry));
                }
                _ => return Ok(Blame { wrong: alike(made), ..blame }),
            }
        }
    }

    /// Whether the output has, in place of the input's load, what an earlier store wrote.
    fn is_forwarded(&self, load: Write, read: Spot) -> bool {
        let [old, new] = self.logs;
        let has = |entry: u32, wanted: SideEffects| matches!(old.step(entry).action, Action::Opaque(it) if it.side_effects == wanted);
        let value = new.operand(read.entry, read.operand)[read.lane];
        let stores_value = |entry: u32| {
            let is_data = |nth: &usize| is_data(old, entry, *nth);
            let mut data = (0..old.sources(entry).len()).filter(is_data);
            data.any(|nth| old.operand(entry, nth)[read.lane] as u32 == value as u32)
        };
        has(load.entry, SideEffects::Reads)
            && (0..load.entry).any(|entry| has(entry, SideEffects::Stores) && stores_value(entry))
    }

    fn same_lanes(&self, entries: [u32; 2]) -> bool {
        self.logs[0].entry(entries[0]).lanes == self.logs[1].entry(entries[1]).lanes
    }

    /// An uninterpreted opcode may be right with two operands swapped or negated, or with one part
    /// of an address changed along with another.
    fn check_compensation(&self, entries: [u32; 2], lane: usize) -> Result<(), Excuse> {
        let new = &self.logs[1];
        if !matches!(new.step(entries[1]).action, Action::Opaque(_)) {
            return Ok(());
        }
        let mut differing: Vec<Spot> =
            self.differing(entries, lane).into_iter().flatten().map(|it| it[1]).collect();
        differing.dedup_by_key(|spot| new.sources(spot.entry)[spot.operand].operand);
        let is_setting = |spot: &Spot| new.sources(spot.entry)[spot.operand].view == View::Setting;
        let addresses = differing.iter().filter(|it| is_address(new, it.entry, it.operand)).count();
        let is_alu = !new.step(entries[1]).action.is_observed();
        if differing.len() > 1 && (is_alu || addresses > 1 || differing.iter().any(is_setting)) {
            return Err(Excuse::Rearranged(entries[1]));
        }
        Ok(())
    }

    /// The operands in which two entries differ, or `None` if they are not the same operation.
    pub(super) fn differing(&self, entries: [u32; 2], lane: usize) -> Option<Vec<[Spot; 2]>> {
        let [old, new] = [0, 1].map(|side| self.logs[side].step(entries[side]));
        let count = Some(old.sources.len()).filter(|&count| count == new.sources.len())?;
        let paired = |swaps: bool| {
            let other =
                move |operand: usize| if swaps && operand < 2 { 1 - operand } else { operand };
            (0..count)
                .filter_map(|it| self.difference(entries, [it, other(it)], lane))
                .collect::<Vec<_>>()
        };
        let straight = (old.action.identity() == new.action.identity()).then(|| paired(false));
        let commuted = (count > 1 && old.action.swapped_identity() == Some(new.action.identity()))
            .then(|| paired(true));
        let elsewhere = |spots: &Vec<[Spot; 2]>| {
            (spots.len(), spots.iter().filter(|it| it[0].lane != lane).count())
        };
        let mut best = straight.into_iter().chain(commuted).min_by_key(elsewhere)?;
        best.sort_by_key(|spots| spots[0].lane != lane);
        Some(best)
    }

    /// A bit in which two operands differ, in the given lane if there is one there.
    fn difference(
        &self,
        entries: [u32; 2],
        operands: [usize; 2],
        lane: usize,
    ) -> Option<[Spot; 2]> {
        let [old, new] = [0, 1].map(|side| self.logs[side].operand(entries[side], operands[side]));
        let is_mask = self.logs[1].sources(entries[1])[operands[1]].view == View::LaneBit;
        let active = self.logs[1].entry(entries[1]).lanes;
        std::iter::once(lane).filter(|&it| active.contains(it)).chain(active.iter()).find_map(
            |lane| {
                let own = if is_mask { 1 << self.logs[1].mapping.of(lane) } else { !0 };
                let wrong = (old[lane] ^ new[lane]) & own;
                let spot = |side: usize| Spot {
                    entry: entries[side],
                    operand: operands[side],
                    lane,
                    bit: wrong.trailing_zeros() as u8,
                };
                (wrong != 0).then(|| [spot(0), spot(1)])
            },
        )
    }
}
