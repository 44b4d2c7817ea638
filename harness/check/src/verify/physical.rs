//! Physical registers: each is read only while it holds a value.
//!
//! Live-in lists make this a question about one block at a time. As with virtual registers, each
//! register has at most one fault.

use difftest_amdgpu::{PhysReg, RegFile, RegMask, SubReg};
use difftest_mir::{Block, Function, Inst, Operand, RegFlags};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Faults, Rule};

/// The calling convention's stack, frame and base pointers.
const POINTER_SGPRS: std::ops::RangeInclusive<u32> = 32..=34;

#[derive(Clone, Copy)]
enum State {
    /// With the 32-bit register that the half is in, by which a call's mask knows it.
    Live(PhysReg),
    Killed(Inst),
    Dead(Inst),
}

struct Liveness<'a> {
    function: &'a Function,
    faults: &'a mut Faults,
    /// By the numbers of [`PhysReg::halves`]. A half that is absent holds nothing.
    halves: FxHashMap<u32, State>,
    /// What the bundle so far does, once all of it has read its operands.
    ended: Vec<(PhysReg, State)>,
    written: Vec<PhysReg>,
    masks: Vec<RegMask>,
    reported: FxHashSet<PhysReg>,
}

pub(super) fn check(function: &Function, faults: &mut Faults) {
    let (halves, ended, written, masks, reported) = Default::default();
    let mut liveness = Liveness { function, faults, halves, ended, written, masks, reported };
    for block in function.blocks() {
        liveness.halves.clear();
        function[block].live_ins.iter().for_each(|live_in| liveness.write(live_in.reg));
        for inst in function.insts(block).filter(|&inst| !function[inst].opcode.is_debug()) {
            if !function[inst].is_inside_bundle() {
                liveness.finish_bundle();
            }
            liveness.visit(inst);
        }
        liveness.finish_bundle();
        liveness.check_live_outs(block);
    }
}

impl Liveness<'_> {
    /// A reserved register may be read at any time, whatever its flags say.
    fn is_reserved(&self, reg: PhysReg) -> bool {
        match reg.number() {
            None => reg != PhysReg::SCC && !PhysReg::VCC.covers(reg),
            Some((RegFile::Sgpr, first)) if POINTER_SGPRS.contains(&first) => true,
            Some(_) => reg.overlaps(self.function.properties.scratch_resource),
        }
    }

    fn visit(&mut self, inst: Inst) {
        for operand in &self.function[inst].operands {
            if let Operand::RegMask(mask) = *operand {
                self.masks.push(mask);
            }
            let Some(operand) = operand.as_reg() else { continue };
            let Some(reg) = operand.reg.as_physical().filter(|&reg| !self.is_reserved(reg)) else {
                continue;
            };
            if operand.is(RegFlags::DEAD) {
                self.ended.push((reg, State::Dead(inst)));
            } else if operand.is_def() {
                self.written.push(reg);
            } else if !operand.is(RegFlags::UNDEF | RegFlags::INTERNAL) {
                self.read(inst, reg);
                if operand.is(RegFlags::KILL) {
                    self.ended.push((reg, State::Killed(inst)));
                }
            }
        }
    }

    fn finish_bundle(&mut self) {
        while let Some(mask) = self.masks.pop() {
            self.halves
                .retain(|_, state| !matches!(*state, State::Live(reg) if !mask.preserves(reg)));
        }
        for (reg, state) in self.ended.drain(..) {
            self.halves.extend(reg.halves().map(|half| (half, state)));
        }
        while let Some(reg) = self.written.pop() {
            self.write(reg);
        }
    }

    fn write(&mut self, reg: PhysReg) {
        for (half, nth) in reg.halves().zip(0..) {
            let word = SubReg::at(nth / 2 * 32, 32).and_then(|sub| reg.part(sub));
            self.halves.insert(half, State::Live(word.unwrap_or(reg)));
        }
    }

    /// A tuple may be read while only a part of it holds a value.
    fn is_live(&self, reg: PhysReg) -> bool {
        reg.halves().any(|half| matches!(self.halves.get(&half), Some(State::Live(_))))
    }

    fn read(&mut self, inst: Inst, reg: PhysReg) {
        if self.is_live(reg) || self.reported.contains(&reg) {
            return;
        }
        // An implicit use of a tuple says that its parts need not all hold values.
        let vouches = |operand: &Operand| {
            let whole =
                operand.as_reg().filter(|it| it.is_use()).and_then(|it| it.reg.as_physical());
            operand.is_implicit() && whole.is_some_and(|whole| whole != reg && whole.covers(reg))
        };
        if self.function[inst].operands.iter().any(vouches) {
            return;
        }
        let reader = self.function[inst].opcode;
        if !self.blame_flag(reg, &format!("is read by {reader}")) {
            self.reported.insert(reg);
            self.faults.add(inst, Rule::UndefinedPhysical, format!("${reg}"));
        }
    }

    /// Reports the flag that ended the register's life, if one did.
    fn blame_flag(&mut self, reg: PhysReg, need: &str) -> bool {
        let (inst, rule) = match reg.halves().find_map(|half| self.halves.get(&half)) {
            Some(&State::Killed(inst)) => (inst, Rule::KillFlag),
            Some(&State::Dead(inst)) => (inst, Rule::DeadFlag),
            _ => return false,
        };
        self.reported.insert(reg);
        self.faults.add(inst, rule, format!("${reg} {need}"));
        true
    }

    fn check_live_outs(&mut self, block: Block) {
        let function = self.function;
        for next in function.successors(block) {
            for reg in function[next].live_ins.iter().map(|live_in| live_in.reg) {
                if self.is_reserved(reg) || self.is_live(reg) || self.reported.contains(&reg) {
                    continue;
                }
                // A live-in list may name registers that some paths leave undefined, but not $scc.
                if !self.blame_flag(reg, "is live into the next block")
                    && reg == PhysReg::SCC
                    && let Some(inst) = function.last_inst(block).or(function.first_inst(next))
                {
                    self.reported.insert(reg);
                    self.faults.add(
                        inst,
                        Rule::UndefinedPhysical,
                        format!("$scc, live into {next:?}"),
                    );
                }
            }
        }
    }
}
