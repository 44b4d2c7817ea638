//! A full record of one run, in which each value that is read leads to the step that wrote it.

use crate::interp::lanes::{LaneMapping, LaneSet, SAMPLED_LANES};
use crate::interp::machine::{Executed, Observer};
use crate::interp::program::{
    Action, Dest, Home, MicroOp, Program, Reach, Rest, Source, View, slot,
};
use difftest_amdgpu::SourceModifiers;
use smallvec::{SmallVec, smallvec};

/// One execution of a step.
pub(super) struct Entry {
    pub step: usize,
    pub lanes: LaneSet,
    pub exec: LaneSet,
    pub seeds: Lanes,
    first_read: usize,
    first_write: usize,
}

/// One result of an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Write {
    pub entry: u32,
    pub result: u32,
}

/// One bit of one operand of an entry.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub entry: u32,
    pub operand: usize,
    pub lane: usize,
    pub bit: u8,
}

/// Who last wrote each half of a slot, in each lane.
type Writers = SmallVec<[[Option<Write>; 2]; SAMPLED_LANES]>;
/// A value in each lane.
type Lanes = SmallVec<[u64; SAMPLED_LANES]>;

pub(super) struct Log<'a> {
    pub program: &'a Program,
    pub mapping: LaneMapping,
    pub entries: Vec<Entry>,
    reads: Vec<(Lanes, [Writers; 2])>,
    writes: Vec<Lanes>,
    writers: Vec<Writers>,
}

impl Observer for Log<'_> {
    fn executed(&mut self, program: &Program, executed: &Executed) {
        let (step, entry) = (&program.steps[executed.step], self.entries.len() as u32);
        let (first_read, first_write) = (self.reads.len(), self.writes.len());
        let (lanes, exec, seeds) = (executed.lanes, executed.exec, executed.seeds.into());
        self.entries.push(Entry {
            step: executed.step,
            lanes,
            exec,
            seeds,
            first_read,
            first_write,
        });
        for (source, values) in program.sources(step).iter().zip(executed.operands.iter()) {
            let slots = if source.field.undef { [slot::UNDEFINED; 2] } else { source.field.slots };
            self.reads.push((values.into(), slots.map(|slot| self.writers[slot as usize].clone())));
        }
        for (result, (dest, values)) in
            (0..).zip(program.dests(step).iter().zip(executed.results.iter()))
        {
            self.writes.push(values.into());
            let write = Some(Write { entry, result });
            for lane in (if dest.vector { lanes } else { self.mapping.all() }).iter() {
                if dest.field.bits < 32 && dest.rest != Rest::Kept {
                    let rest = write.filter(|_| dest.rest != Rest::Undefined);
                    self.writers[dest.field.slots[0] as usize][lane] = [rest; 2];
                }
                for (word, half) in dest.field.halves() {
                    self.writers[dest.field.slots[word] as usize][lane][half] = write;
                }
            }
        }
    }
}

impl<'a> Log<'a> {
    pub(super) fn pair(programs: &'a [Program; 2], mapping: LaneMapping) -> [Self; 2] {
        programs.each_ref().map(|program| {
            let unwritten = smallvec![[None; 2]; mapping.all().iter().count()];
            let writers = vec![unwritten; program.homes.len()];
            let (entries, reads, writes) = Default::default();
            Self { program, mapping, entries, reads, writes, writers }
        })
    }

    pub(super) fn entry(&self, entry: u32) -> &Entry {
        &self.entries[entry as usize]
    }

    pub(super) fn step(&self, entry: u32) -> &'a MicroOp {
        &self.program.steps[self.entry(entry).step]
    }

    pub(super) fn sources(&self, entry: u32) -> &'a [Source] {
        self.program.sources(self.step(entry))
    }

    pub(super) fn dest(&self, write: Write) -> &'a Dest {
        &self.program.dests(self.step(write.entry))[write.result as usize]
    }

    pub(super) fn reads_lane_that_is_off(&self, entry: u32) -> bool {
        let exec = self.entry(entry).exec;
        matches!(self.step(entry).action, Action::ReadLane)
            && match self.sources(entry).len() {
                1 => exec.is_empty(),
                _ => !exec.contains(self.mapping.lane_at(self.operand(entry, 1)[0])),
            }
    }

    pub(super) fn operand(&self, entry: u32, operand: usize) -> &[u64] {
        &self.reads[self.entry(entry).first_read + operand].0
    }

    pub(super) fn value(&self, write: Write) -> &[u64] {
        &self.writes[self.entry(write.entry).first_write + write.result as usize]
    }

    /// The writes that an operand came from, in the lanes that the entry worked on.
    pub(super) fn producers(&self, entry: u32, operand: usize) -> impl Iterator<Item = Write> {
        let (writers, field) = (
            &self.reads[self.entry(entry).first_read + operand].1,
            self.sources(entry)[operand].field,
        );
        let in_lane = move |lane: usize| {
            field.halves().filter_map(move |(word, half)| writers[word][lane][half])
        };
        self.entry(entry).lanes.iter().flat_map(in_lane)
    }

    /// The same writes, followed back through moves.
    pub(super) fn makers(&self, entry: u32, operand: usize) -> impl Iterator<Item = Write> {
        let bits = self.sources(entry)[operand].field.bits;
        let spots = self.entry(entry).lanes.iter().flat_map(move |lane| {
            (0..bits).step_by(16).map(move |bit| Spot { entry, operand, lane, bit })
        });
        spots.filter_map(|spot| self.history(spot).pop())
    }

    /// Whether the entry read a register that no step had written in this lane. Whole-wave code
    /// does so on purpose.
    pub(super) fn reads_unwritten(&self, entry: u32, lane: usize) -> bool {
        let reads = &self.reads[self.entry(entry).first_read..];
        self.step(entry).reach == Reach::Active
            && self.sources(entry).iter().zip(reads).any(|(Source { field, .. }, (_, writers))| {
                self.program.homes[field.slots[0] as usize] == Home::Virtual
                    && !field.undef
                    && writers[0][lane] == [None; 2]
            })
    }

    /// The write that a bit came from, and which of its bits it was.
    fn producer(&self, spot: Spot) -> Option<(Write, u8)> {
        let source = &self.sources(spot.entry)[spot.operand];
        let bit = match source.view {
            View::Halves(modifiers) => {
                let select = if spot.bit < 16 {
                    SourceModifiers::OP_SEL
                } else {
                    SourceModifiers::OP_SEL_HI
                };
                spot.bit % 16 + 16 * u8::from(modifiers.contains(select))
            }
            _ => spot.bit,
        };
        let bit = (source.field.shift + bit.min(source.field.bits - 1)).min(63);
        let writers = &self.reads[self.entry(spot.entry).first_read + spot.operand].1;
        let word = usize::from(bit / 32);
        let write = writers[word][spot.lane][usize::from(bit / 16 % 2)]?;
        let field = self.dest(write).field;
        let in_high_word = field.bits > 32 && field.slots[1] == source.field.slots[word];
        Some((write, (bit % 32 + 32 * u8::from(in_high_word)).saturating_sub(field.shift)))
    }

    /// Follows a bit back through moves, nearest first. The last write made it, unless that is a
    /// move too: of a constant, or of nothing defined.
    pub(super) fn history(&self, spot: Spot) -> Vec<Write> {
        self.follow(spot).0
    }

    /// Whether the bit comes, through moves, from a half or a lane that nothing wrote.
    pub(super) fn is_unwritten(&self, spot: Spot) -> bool {
        let (_, first) = self.follow(spot);
        let slots = self.sources(first.entry)[first.operand].field.used_slots();
        self.producer(first).is_none()
            && self.step(first.entry).reach != Reach::WholeWave
            && slots.iter().all(|&slot| self.program.homes[slot as usize] == Home::Virtual)
    }

    /// The bit's history, and the earliest read of it.
    fn follow(&self, mut spot: Spot) -> (Vec<Write>, Spot) {
        let mut writes = Vec::new();
        while let Some((write, bit)) = self.producer(spot) {
            writes.push(write);
            if !self.step(write.entry).action.is_move() {
                break;
            }
            spot =
                Spot { entry: write.entry, operand: write.result as usize, lane: spot.lane, bit };
        }
        (writes, spot)
    }
}
