//! From a function to a [`Program`]. Any instruction decodes, even an invalid one.

mod blocks;
mod constant;
mod control;
mod form;
mod formulas;
mod meaning;
mod moves;
mod name;
mod opaque;
mod operands;
mod places;
mod undefined;

use super::bits::mix;
use super::float::{Denormals, FloatMode};
use super::program::{
    self, Action, Dest, Field, Finish, Home, MicroOp, Program, Reach, Role, Slot, Source, slot,
};
use difftest_amdgpu::{Opcode, PhysReg, RegFile, Subtarget};
use difftest_mir::{Function, Inst, Instruction};
use form::Form;
use meaning::Meaning;
use places::{Place, unit};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::cell::OnceCell;

type Sources = SmallVec<[Source; 8]>;
type Dests = SmallVec<[Dest; 4]>;

/// Decodes an input and its output, both for the input's GPU and mode. An output is often read
/// without the IR whose attributes say those.
pub(crate) fn decode_pair(before: &Function, after: &Function) -> [Program; 2] {
    let [before_keys, after_keys] = undefined::keys(before, after);
    [Decoder::new(before, before, before_keys).run(), Decoder::new(after, before, after_keys).run()]
}

/// The 32-bit register at this place on the line of all physical registers.
pub(crate) fn register_at(place: u32) -> Option<PhysReg> {
    let files = [RegFile::Agpr, RegFile::Vgpr, RegFile::Sgpr];
    let numbered = files.into_iter().find_map(|file| {
        PhysReg::numbered(file, place.checked_sub(unit(PhysReg::numbered(file, 0, 1)?))?, 1)
    });
    numbered.or_else(|| PhysReg::all().find(|&reg| reg.bits() == 32 && unit(reg) == place))
}

/// The instruction being decoded.
struct Current<'a> {
    id: Inst,
    inst: &'a Instruction,
    form: Form,
}

struct Decoder<'a> {
    function: &'a Function,
    subtarget: Subtarget,
    no_signed_zeros: bool,
    program: Program,
    virtuals: Vec<Option<Place>>,
    physicals: FxHashMap<u32, Slot>,
    constants: FxHashMap<u32, Slot>,
    undefined_keys: FxHashMap<Inst, u64>,
    in_whole_wave: FxHashSet<Inst>,
    meetings: FxHashMap<Inst, Place>,
    /// For each pseudo whose lanes rejoined at the top of its block, exec as it was before.
    rejoined: FxHashMap<Inst, Field>,
    clobberable: OnceCell<Vec<PhysReg>>,
    block: u32,
    origin: Option<(Inst, Opcode)>,
    whole_wave: bool,
}

impl<'a> Decoder<'a> {
    fn new(function: &'a Function, input: &Function, undefined_keys: FxHashMap<Inst, u64>) -> Self {
        let exec = [unit(PhysReg::EXEC_LO), unit(PhysReg::EXEC_LO) + 1];
        let (undefined, [exec_lo, exec_hi]) = (Home::Physical(u32::MAX), exec.map(Home::Physical));
        let size = function.inst_limit() + 8;
        let program = Program {
            blocks: blocks::graph(function),
            steps: Vec::with_capacity(size),
            sources: Vec::with_capacity(size * 3),
            dests: Vec::with_capacity(size * 2),
            homes: vec![Home::Constant(0), Home::Virtual, undefined, exec_lo, exec_hi],
            mode: float_mode(input.properties.mode),
            release: function.release(),
            wave_size: if input.subtarget.is_wave32() { 32 } else { 64 },
            setup: 0..0,
        };
        Self {
            function,
            subtarget: input.subtarget,
            no_signed_zeros: input.properties.no_signed_zeros,
            program,
            virtuals: vec![None; function.vregs().len()],
            physicals: exec.into_iter().zip([slot::EXEC_LO, slot::EXEC_HI]).collect(),
            constants: [(0, slot::ZERO)].into_iter().collect(),
            undefined_keys,
            in_whole_wave: blocks::whole_wave(function),
            meetings: FxHashMap::default(),
            rejoined: FxHashMap::default(),
            clobberable: OnceCell::new(),
            block: 0,
            origin: None,
            whole_wave: false,
        }
    }

    fn run(mut self) -> Program {
        let outgoing = self.plan_phis();
        let headers: FxHashSet<u32> =
            self.program.blocks.iter().flat_map(|it| &it.loops_to).copied().collect();
        for (block, outgoing) in self.function.blocks().zip(&outgoing) {
            self.block(block, outgoing, headers.contains(&(block.index() as u32)));
        }
        self.set_up_inputs();
        self.program
    }

    fn set_up_inputs(&mut self) {
        (self.block, self.origin) = (0, None);
        let start = self.program.steps.len() as u32;
        let first_vector = PhysReg::numbered(RegFile::Vgpr, 0, 1).map_or(0, unit);
        for slot in slot::EXEC_HI + 1..self.program.homes.len() as Slot {
            let Home::Physical(place) = self.program.homes[slot as usize] else { continue };
            let role = if place == unit(PhysReg::SCC) { Role::Flag } else { Role::Bits };
            let dest =
                Dest { role, vector: place >= first_vector, ..Dest::scalar(Field::word(slot)) };
            self.emit_reaching(Reach::WholeWave, Action::Input(mix(0, place.into())), &[], &[dest]);
        }
        self.program.setup = start..self.program.steps.len() as u32;
    }

    /// Makes this the instruction that steps are emitted for.
    fn enter(&mut self, id: Inst) -> Current<'a> {
        let inst = &self.function[id];
        self.origin = Some((id, inst.opcode));
        self.whole_wave = self.in_whole_wave.contains(&id);
        Current { id, inst, form: Form::of(inst.desc()) }
    }

    fn instruction(&mut self, id: Inst) {
        let current = &self.enter(id);
        let decoded = match current.form.meaning {
            Meaning::Nothing | Meaning::Phi => Some(()),
            Meaning::Copy => self.copy(current),
            Meaning::Move(bits) => self.mov(current, bits),
            Meaning::RegSequence => self.reg_sequence(current),
            Meaning::InsertSubreg => self.insert_subreg(current),
            Meaning::Undefined => match self.undefined_keys.get(&id) {
                Some(&key) => self.undefine(current, key),
                None => Some(()),
            },
            Meaning::Formula(formula) => self.formula(current, formula),
            Meaning::Packed(formula) => self.packed(current, formula),
            Meaning::PackedMove => self.packed_move(current),
            Meaning::Mixed(operation, narrow) => self.mixed(current, operation, narrow),
            Meaning::ReadLane => self.read_lane(current),
            Meaning::WriteLane => self.write_lane(current),
            Meaning::SetInactive => self.set_inactive(current),
            Meaning::SaveExec(formula) => self.save_exec(current, formula),
            Meaning::Control(control) => self.control(current, control),
            Meaning::Opaque => None,
        };
        if decoded.is_none() {
            self.opaque(current);
        }
    }

    fn undefined(&self, bits: u8) -> Field {
        Field::new([slot::UNDEFINED; 2], bits)
    }

    /// Emits a step that works on lanes if any of its results has them.
    fn emit(&mut self, action: Action, finish: Finish, sources: &[Source], dests: &[Dest]) {
        let reach = match dests.iter().any(|dest| dest.vector || dest.role == Role::LaneMask) {
            true if self.whole_wave => Reach::WholeWave,
            true => Reach::Active,
            false => Reach::Scalar,
        };
        self.emit_step(reach, action, finish, sources, dests);
    }

    fn emit_reaching(&mut self, reach: Reach, action: Action, sources: &[Source], dests: &[Dest]) {
        self.emit_step(reach, action, Finish::default(), sources, dests);
    }

    fn emit_step(
        &mut self,
        reach: Reach,
        action: Action,
        finish: Finish,
        sources: &[Source],
        dests: &[Dest],
    ) {
        fn append<T: Copy>(pool: &mut Vec<T>, items: &[T]) -> std::ops::Range<u32> {
            pool.extend_from_slice(items);
            (pool.len() - items.len()) as u32..pool.len() as u32
        }
        let sources = append(&mut self.program.sources, sources);
        let dests = append(&mut self.program.dests, dests);
        let (block, origin) = (self.block, self.origin);
        self.program.steps.push(MicroOp { action, reach, finish, sources, dests, block, origin });
    }
}

fn float_mode(mode: difftest_mir::FloatMode) -> FloatMode {
    let denormals =
        |kept_in: bool, kept_out: bool| Denormals { flushed_in: !kept_in, flushed_out: !kept_out };
    FloatMode {
        ieee: mode.ieee,
        clamps_nan_to_zero: mode.dx10_clamp,
        single: denormals(mode.fp32_input_denormals, mode.fp32_output_denormals),
        half_and_double: denormals(mode.fp64_fp16_input_denormals, mode.fp64_fp16_output_denormals),
    }
}
