//! Puts a blamed difference into words and numbers that can be checked by hand.

use super::blame::Blame;
use super::log::{Log, Spot, Write};
use super::report::{Counterexample, Input, Site, Value};
use super::slice::{self, Reached};
use crate::doubt::Quote;
use crate::interp::decode::register_at;
use crate::interp::lanes::LaneMapping;
use crate::interp::machine::{State, Turn};
use crate::interp::program::{Action, Address, Field, Home, MicroOp, Reach};
use difftest_amdgpu::{OpcodeFlags, SubReg};
use difftest_mir::{Function, Operand, Reg, print_inst};
use std::collections::BTreeSet;

const MOST_INPUTS: usize = 16;
const MOST_BLOCKS: usize = 24;

pub(super) fn text(function: &Function, step: &MicroOp) -> String {
    let text = step.origin.map(|(inst, _)| print_inst(function, inst)).unwrap_or_default();
    text.split(" :: ").next().unwrap_or_default().trim().to_owned()
}

pub(crate) fn quote(functions: [&Function; 2], side: usize, step: &MicroOp) -> Quote {
    Quote { side, text: text(functions[side], step), block: step.block }
}

pub(super) struct Describer<'a> {
    pub functions: [&'a Function; 2],
    pub logs: &'a [Log<'a>; 2],
    pub state: &'a State<'a>,
}

impl Describer<'_> {
    pub(super) fn counterexample(
        &self,
        blame: &Blame,
        observed: [Spot; 2],
        slice: &[Reached],
        turns: &[Turn],
    ) -> Option<Counterexample> {
        let [old, new] = self.logs;
        let lane = blame.read[1].lane;
        let [mut expected, mut actual] = self.operand_values(blame.read);
        let (mut entry, mut what) = (blame.read[1].entry, self.operand_name(blame.read[1]));
        let mut notes = Vec::new();
        if let Some((wrong, right)) = blame.wrong {
            if wrong.entry == entry {
                notes.push(format!("Its {what} is {actual}, not {expected}."));
            }
            (entry, what) = (wrong.entry, self.result_name(1, wrong));
            if let Some(right) = right.filter(|&it| old.value(it)[lane] != new.value(wrong)[lane]) {
                let (bits, format) = (
                    new.dest(wrong).field.bits,
                    old.dest(right).format().or(new.dest(wrong).format()),
                );
                [expected, actual] = [old.value(right), new.value(wrong)]
                    .map(|it| Value::new(it[lane], bits, format));
            }
        }
        if observed[1].entry != entry {
            let [expected, actual] = self.operand_values(observed);
            let (step, name) = (
                quote(self.functions, 1, new.step(observed[1].entry)),
                self.operand_name(observed[1]),
            );
            let is_vector = |entry: u32| new.step(entry).reach != Reach::Scalar;
            let has_own_lane =
                is_vector(observed[1].entry) && (!is_vector(entry) || observed[1].lane != lane);
            let lane = if has_own_lane {
                format!(" in lane {}", self.state.mapping.of(observed[1].lane))
            } else {
                String::new()
            };
            notes.push(format!(
                "It shows at {step}, whose {name}{lane} is {actual}, not {expected}."
            ));
        }
        notes.extend(self.stack_note(slice, observed));
        notes.extend(self.lanes_note());
        notes.extend(path_note(turns));

        let mut inputs: Vec<Input> =
            slice::unknowns(self.logs, slice).into_iter().flat_map(|it| self.inputs(it)).collect();
        if inputs.len() > MOST_INPUTS {
            inputs.sort_by_key(|input| input.value.bits() == 0);
            let rest = inputs.split_off(MOST_INPUTS);
            let kind = if rest.iter().all(|it| it.value.bits() == 0) { ", all zero" } else { "" };
            notes.push(format!("{} more inputs are not shown{kind}.", rest.len()));
        }
        let step = new.step(entry);
        let wrong = Site { inst: step.origin?.0, text: text(self.functions[1], step), what };
        let is_vector = step.reach != Reach::Scalar && !matches!(step.action, Action::ReadLane);
        let lane = is_vector.then(|| self.state.mapping.of(lane));
        Some(Counterexample { inputs, lane, wrong, expected, actual, notes })
    }

    fn operand_values(&self, spots: [Spot; 2]) -> [Value; 2] {
        [0, 1].map(|side| {
            let (log, spot) = (&self.logs[side], spots[side]);
            let source = &log.sources(spot.entry)[spot.operand];
            let made = self.logs[0]
                .history(spots[0])
                .last()
                .and_then(|&it| self.logs[0].dest(it).format());
            let width = source.format().map_or(source.field.bits, |it| it.bits());
            Value::new(
                log.operand(spot.entry, spot.operand)[spot.lane],
                width,
                source.format().or(made),
            )
        })
    }

    fn operand_name(&self, spot: Spot) -> String {
        let (step, source) =
            (self.logs[1].step(spot.entry), &self.logs[1].sources(spot.entry)[spot.operand]);
        let role = step.origin.zip(source.operand).and_then(|((inst, _), it)| {
            self.functions[1][inst].desc().operands().get(usize::from(it))?.name
        });
        let register = self.register_name(1, step, source.operand, source.field);
        match (role.map(|role| format!("{role:?}").to_lowercase()), register) {
            (Some(role), Some(register)) => format!("{role} ({register})"),
            (Some(name), None) | (None, Some(name)) => name,
            (None, None) => source.operand.map_or("condition".into(), |it| format!("operand {it}")),
        }
    }

    fn result_name(&self, side: usize, write: Write) -> String {
        let (step, dest) = (self.logs[side].step(write.entry), self.logs[side].dest(write));
        let accesses = OpcodeFlags::MAY_LOAD | OpcodeFlags::MAY_STORE;
        let is_access =
            step.origin.is_some_and(|(inst, _)| self.functions[side][inst].is(accesses));
        let unnamed = || if is_access { "its address" } else { "its result" }.into();
        let mut name =
            self.register_name(side, step, dest.operand, dest.field).unwrap_or_else(unnamed);
        let program = self.logs[side].program;
        let parts = program.steps.iter().filter(|it| {
            if is_access { it.origin == step.origin } else { std::ptr::eq(*it, step) }
        });
        let same_register =
            parts.flat_map(|it| program.dests(it)).filter(|it| it.operand == dest.operand);
        let first = same_register.clone().map(|it| it.field.slots[0]).min().unwrap_or_default();
        if same_register.count() > 1 && name.starts_with('%') {
            let offset = (dest.field.slots[0] - first) * 32 + u32::from(dest.field.shift);
            name.extend(
                SubReg::at(offset, dest.field.bits.into()).map(|sub| format!(".{}", sub.name())),
            );
        }
        name
    }

    fn register_name(
        &self,
        side: usize,
        step: &MicroOp,
        position: Option<u16>,
        field: Field,
    ) -> Option<String> {
        let function = self.functions[side];
        let operand = step
            .origin
            .zip(position)
            .and_then(|((inst, _), it)| function[inst].operands.get(usize::from(it)));
        let Some(reg) = operand.and_then(Operand::as_reg) else {
            let Home::Physical(place) = self.logs[side].program.homes[field.slots[0] as usize]
            else {
                return None;
            };
            return register_at(place).map(|reg| format!("${reg}"));
        };
        let sub = reg.sub.map(|sub| format!(".{}", sub.name())).unwrap_or_default();
        match reg.reg {
            Reg::Virtual(reg) => Some(
                function[reg]
                    .name
                    .map_or(format!("{reg:?}{sub}"), |name| format!("%{}{sub}", &function[name])),
            ),
            Reg::Physical(reg) => Some(format!("${reg}")),
            Reg::None => None,
        }
    }

    /// One for each active lane, unless they agree.
    fn inputs(&self, unknown: Reached) -> Vec<Input> {
        let (log, write) = (&self.logs[unknown.side], unknown.write);
        let mut name = self.result_name(unknown.side, write);
        name.extend(log.step(write.entry).origin.map(|(_, opcode)| format!(" (from {opcode})")));
        let (dest, lanes) = (log.dest(write), log.entry(write.entry).lanes);
        let value = |lane: usize| {
            Value::new(log.value(write)[lane], dest.field.bits, dest.format().or(unknown.format))
        };
        let active: Vec<usize> =
            lanes.iter().filter(|&lane| self.state.exec.contains(lane)).collect();
        let first = value(active.first().copied().unwrap_or(lanes.first()));
        if active.iter().all(|&lane| value(lane) == first) {
            return vec![Input { name, value: first }];
        }
        let in_lane = |lane: usize| Input {
            name: format!("{name} in lane {}", self.state.mapping.of(lane)),
            value: value(lane),
        };
        active.into_iter().map(in_lane).collect()
    }

    /// Where the stack objects are that the difference depends on.
    fn stack_note(&self, slice: &[Reached], observed: [Spot; 2]) -> Option<String> {
        let readers = slice.iter().map(|it| (it.side, it.write.entry));
        let homes = readers.chain([(1, observed[1].entry)]).flat_map(|(side, entry)| {
            let log = &self.logs[side];
            log.sources(entry).iter().map(|it| log.program.homes[it.field.slots[0] as usize])
        });
        let place = |home: Home| match home {
            Home::Address(address @ Address::Stack { index: index @ 0.., .. }) => {
                Some(format!("%stack.{index} is at {:#x}.", self.state.address(address)))
            }
            _ => None,
        };
        let places: BTreeSet<String> = homes.filter_map(place).collect();
        places.into_iter().reduce(|all, it| all + " " + &it)
    }

    fn lanes_note(&self) -> Option<String> {
        if matches!(self.state.mapping, LaneMapping::Whole(_)) && self.state.exec.iter().count() > 8
        {
            return Some(format!("At the entry, exec is {:#x}.", self.state.exec.0));
        }
        let lanes: Vec<String> =
            self.state.exec.iter().map(|it| self.state.mapping.of(it).to_string()).collect();
        (lanes.len() > 1).then(|| format!("Lanes {} are active at the entry.", lanes.join(", ")))
    }
}

fn path_note(turns: &[Turn]) -> Option<String> {
    let natural = turns.iter().take_while(|turn| !turn.steered);
    let mut blocks: Vec<String> =
        natural.map(|turn| format!("bb.{}", turn.to)).take(MOST_BLOCKS + 1).collect();
    if blocks.len() > MOST_BLOCKS {
        blocks[MOST_BLOCKS] = "and on".into();
    }
    (!blocks.is_empty()).then(|| format!("The path is bb.0, {}.", blocks.join(", ")))
}
