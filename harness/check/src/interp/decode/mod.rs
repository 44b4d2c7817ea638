//! From a function to a [`Program`]. Any instruction decodes, even an invalid one.

mod access;
mod blocks;
mod calls;
mod conditions;
mod constant;
mod control;
mod form;
mod formulas;
mod frames;
mod image;
mod immediates;
mod lanes;
mod meaning;
mod memory;
mod mode;
mod moves;
mod name;
mod opaque;
mod operands;
mod places;
mod pseudos;
mod undefined;

use super::bits::mix;
use super::program::{
    self, Action, Dest, Field, Finish, Home, MicroOp, Program, Reach, Role, Slot, Source, View,
    slot,
};
use super::semantics::ModeRules;
use crate::doubt::Doubt;
use difftest_amdgpu::{Opcode, OpcodeFlags, PhysReg, RegFile, Subtarget};
use difftest_mir::{Function, Inst, InstFlags, Instruction};
use form::Form;
use frames::Frames;
use meaning::Meaning;
use places::{Place, unit};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::cell::OnceCell;

type Sources = SmallVec<[Source; 8]>;
type Dests = SmallVec<[Dest; 4]>;

/// Decodes an input and its output, both for the input's GPU and mode. An output is often read
/// without the IR whose attributes say those.
pub(crate) fn decode_pair(before: &Function, after: &Function) -> Result<[Program; 2], Doubt> {
    let [before_keys, after_keys] = undefined::keys(before, after).unwrap_or_default();
    let shared = &Shared {
        frames: Frames::of(before, after)?,
        output: after,
        input_literals: immediates::wide_literals(before),
        lowers_scc_copies: conditions::copies_scc(before) && !conditions::copies_scc(after),
        placeholders: places::placeholders(before, after),
        adds_initial_values: !memory::has_initial_values(before)
            && memory::has_initial_values(after),
        has_nsz: before.all_insts().any(|it| before[it].flags.contains(InstFlags::NSZ)),
        mode_varies: [before, after].into_iter().any(writes_mode),
    };
    let decode = |function, keys| Decoder::new(function, before, shared, keys).run();
    let mut programs = [decode(before, before_keys), decode(after, after_keys)];
    let [old, new] = programs.each_ref().map(|it| it.blocks.iter().map(|it| &it.successors));
    let is_reshaped = old.ne(new);
    let has_conditions = programs[0].dests.iter().any(|it| it.role == Role::LaneBits);
    for program in &mut programs {
        (program.is_reshaped, program.has_conditions) = (is_reshaped, has_conditions);
    }
    Ok(programs)
}

/// What has to be the same for both functions.
struct Shared<'a> {
    frames: Frames,
    /// Its stack objects are the ones that count, where a pass has changed them.
    output: &'a Function,
    input_literals: FxHashSet<i64>,
    lowers_scc_copies: bool,
    /// Registers that the input names only by their job, and what the output has for each.
    placeholders: SmallVec<[(PhysReg, PhysReg); 3]>,
    adds_initial_values: bool,
    has_nsz: bool,
    mode_varies: bool,
}

fn writes_mode(function: &Function) -> bool {
    let mut operands = function.all_insts().flat_map(|inst| function[inst].regs());
    operands.any(|it| it.is_def() && it.reg == PhysReg::MODE.into())
}

/// The 32-bit register at this place on the line of all physical registers.
pub(crate) fn register_at(place: u32) -> Option<PhysReg> {
    let files = [RegFile::Agpr, RegFile::Vgpr, RegFile::Sgpr];
    let numbered = files.into_iter().find_map(|file| {
        PhysReg::numbered(file, place.checked_sub(unit(PhysReg::numbered(file, 0, 1)?))?, 1)
    });
    numbered.or_else(|| PhysReg::all().find(|&reg| reg.bits() == 32 && unit(reg) == place))
}

/// The operation of an opcode that has one, and the width of each of its operands.
#[cfg(test)]
pub(crate) fn operation_of(
    desc: difftest_amdgpu::InstrDesc,
) -> Option<(super::semantics::Operation, Vec<u8>)> {
    use meaning::{Formula, Layout};
    let (Meaning::Formula(Formula { operation, layout, .. })
    | Meaning::Packed(Formula { operation, layout, .. })) = Form::of(desc).meaning
    else {
        return None;
    };
    let (count, rest): (u8, &[u8]) = match layout {
        Layout::Plain(count) => (count, &[]),
        Layout::WithFlag | Layout::WithTie => (2, &[1]),
        Layout::Given(_) => (2, &[1]),
        Layout::PackedField => (2, &[7]),
        Layout::Halves(..) => (0, &[16, 16]),
        Layout::Byte(_) => (0, &[8]),
        Layout::WithTable => (3, &[8]),
        Layout::WithLane(_) => (2, &[6, 6]),
        Layout::WithVcc => (3, &[1]),
        Layout::WithRounding => (1, &[2]),
        Layout::Short => (0, &[32, 32]),
    };
    let widths = (0..count.into()).map(|nth| formulas::operand_type(operation, nth).bits());
    Some((operation, widths.chain(rest.iter().copied()).collect()))
}

/// The instruction being decoded.
#[derive(Clone, Copy)]
struct Current<'a> {
    id: Inst,
    inst: &'a Instruction,
    form: Form,
    /// Under DPP, the position of `src0` and what stands for it, and where the result goes.
    shuffled: Option<(usize, Place)>,
    result: Option<Place>,
}

struct Decoder<'a> {
    function: &'a Function,
    shared: &'a Shared<'a>,
    subtarget: Subtarget,
    no_signed_zeros: bool,
    program: Program,
    virtuals: Vec<Option<Place>>,
    physicals: FxHashMap<u32, Slot>,
    constants: FxHashMap<Home, Slot>,
    conventions: FxHashMap<Inst, Vec<PhysReg>>,
    stack_bases: OnceCell<Vec<u32>>,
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
    fn new(
        function: &'a Function,
        input: &Function,
        shared: &'a Shared<'a>,
        undefined_keys: FxHashMap<Inst, u64>,
    ) -> Self {
        let special = [unit(PhysReg::EXEC_LO), unit(PhysReg::EXEC_LO) + 1, unit(PhysReg::MODE)];
        let (nameless, [exec_lo, exec_hi, mode]) =
            (Home::Physical(u32::MAX), special.map(Home::Physical));
        let size = function.inst_limit() + 8;
        let program = Program {
            blocks: blocks::graph(function),
            steps: Vec::with_capacity(size),
            sources: Vec::with_capacity(size * 3),
            dests: Vec::with_capacity(size * 2),
            homes: vec![
                Home::Constant(0),
                Home::Virtual,
                nameless,
                exec_lo,
                exec_hi,
                mode,
                nameless,
            ],
            mode: ModeRules::new(input.properties.mode, &input.subtarget),
            release: function.release(),
            wave_size: if input.subtarget.is_wave32() { 32 } else { 64 },
            setup: 0..0,
            is_reshaped: false,
            has_conditions: false,
            has_merged_objects: shared
                .frames
                .merged
                .as_ref()
                .is_some_and(|it| it.iter().any(|(old, new)| old != new)),
        };
        Self {
            function,
            shared,
            subtarget: input.subtarget,
            no_signed_zeros: input.properties.no_signed_zeros,
            program,
            virtuals: vec![None; function.vregs().len()],
            physicals: special
                .into_iter()
                .zip([slot::EXEC_LO, slot::EXEC_HI, slot::MODE])
                .collect(),
            constants: [(Home::Constant(0), slot::ZERO)].into_iter().collect(),
            conventions: calls::conventions(function, input),
            stack_bases: OnceCell::new(),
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
        for slot in slot::LANE_ID + 1..self.program.homes.len() as Slot {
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
        Current { id, inst, form: Form::of(inst.desc()), shuffled: None, result: None }
    }

    fn instruction(&mut self, id: Inst) {
        let (current, first) = (&self.enter(id), self.program.dests.len());
        if self.shared.frames.merged.is_some() && frames::is_marker(self.function, id) {
            return;
        }
        if !current.inst.is(OpcodeFlags::DPP) {
            self.plain(current);
        } else if current.dpp().and_then(|dpp| self.with_dpp(current, dpp)).is_none() {
            self.opaque(current);
        }
        if !matches!(current.form.meaning, Meaning::Nothing | Meaning::Opaque) {
            self.undefine_the_rest(current, first);
        }
    }

    fn plain(&mut self, current: &Current) {
        let decoded = match current.form.meaning {
            Meaning::Nothing | Meaning::Phi => Some(()),
            Meaning::Copy => self.copy(current),
            Meaning::Mark => self.mark(current),
            Meaning::Reduce => self.reduce_uniform(current),
            Meaning::SetMode(field) => self.set_mode(current, field),
            Meaning::Pair(operation) => self.pair(current, operation),
            Meaning::Move(bits) => self.mov(current, bits),
            Meaning::RegSequence => self.reg_sequence(current),
            Meaning::InsertSubreg => self.insert_subreg(current),
            Meaning::Undefined if !undefined::is_used(self.function, current.id) => Some(()),
            Meaning::Undefined => self.undefine(current),
            Meaning::ScalarCarry(op) => self.scalar_carry(current, op),
            Meaning::LdsSize => self.lds_size(current),
            Meaning::SetM0 => self.set_m0(current),
            Meaning::Formula(formula) => self.formula(current, formula),
            Meaning::Packed(formula) => self.packed(current, formula),
            Meaning::PackedMove => self.packed_move(current),
            Meaning::Mixed(operation, narrow) => self.mixed(current, operation, narrow),
            Meaning::ReadLane => self.read_lane(current),
            Meaning::WriteLane => self.write_lane(current),
            Meaning::SetInactive => self.set_inactive(current),
            Meaning::SaveExec(formula) => self.save_exec(current, formula),
            Meaning::WriteExec(formula) => self.write_exec(current, formula),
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
        let reach = match dests
            .iter()
            .any(|dest| dest.vector || matches!(dest.role, Role::LaneMask | Role::LaneBits))
        {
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
        let mut sources = append(&mut self.program.sources, sources);
        let reads_mode = match action {
            Action::Compute(operation) => operation.depends_on_mode(),
            _ => {
                action.is_observed()
                    && self.origin.is_some_and(|it| leaves_function(&self.function[it.0]))
            }
        };
        if reads_mode && self.shared.mode_varies {
            self.program
                .sources
                .push(Source::new(Field::word(slot::MODE), None).viewed(View::Mode));
            sources.end += 1;
        }
        let dests = append(&mut self.program.dests, dests);
        let (block, origin) = (self.block, self.origin);
        self.program.steps.push(MicroOp { action, reach, finish, sources, dests, block, origin });
    }
}

/// Whether code that the function does not have runs next, in the mode that it leaves.
fn leaves_function(inst: &Instruction) -> bool {
    let ends_wave = inst.opcode.name().starts_with("S_ENDPGM");
    inst.opcode.is_inline_asm() || calls::transfers_control(inst) && !ends_wave
}
