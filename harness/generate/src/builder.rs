//! A function under construction: the places where code can go, and the values made so far.
//!
//! Code is only ever added at the end of a place, and reads only the values of that place and of
//! its ancestors. An ancestor dominates its descendants and runs with at least their lanes. So
//! every use is dominated by its definition and finds its lanes written.

use crate::random::Random;
use crate::recipe::Recipe;
use crate::{Generator, liveness};
use difftest_amdgpu::{Opcode, PhysReg, RegClass, RegFile, SubReg, ValueType, op};
use difftest_mir::{
    Block, Function, Inst, Instruction, LiveIn, Operand, Position, Reg, RegFlags, RegOperand, VReg,
};

/// A stretch of one block in which exec does not change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Place(usize);

impl Place {
    /// The top of the function, where the arguments are still in their registers.
    pub(crate) const ENTRY: Self = Self(0);
}

pub(crate) struct PlaceData {
    /// Stands at the end until the function is finished.
    marker: Inst,
    pub(crate) parent: Option<Place>,
    pub(crate) values: Vec<VReg>,
    /// If the place opens a block that may have PHIs, the last place of each predecessor.
    pub(crate) incoming: Vec<Place>,
    /// Lanes come in by different edges, so a PHI of scalars would mean nothing.
    pub(crate) is_divergent_join: bool,
    pub(crate) is_loop_exit: bool,
}

/// A request for a value.
#[derive(Clone, Copy)]
pub(crate) struct Want {
    pub(crate) class: RegClass,
    /// How it will be read. This only guides the choice.
    pub(crate) read_as: ValueType,
    pub(crate) at: Place,
    /// How many more instructions its chain of definitions may have.
    pub(crate) depth: u32,
}

impl Want {
    /// A request for an input of the instruction that answers this one.
    pub(crate) fn input(self, class: RegClass) -> Self {
        Self { class, depth: self.depth.saturating_sub(1), ..self }
    }

    pub(crate) fn bits(self) -> u32 {
        self.class.bits()
    }

    pub(crate) fn is_scalar(self) -> bool {
        self.class.file() == Some(RegFile::Sgpr)
    }
}

pub(crate) struct Builder<'a> {
    pub(crate) gpu: &'a Generator,
    pub(crate) func: Function,
    pub(crate) random: Random,
    pub(crate) recipe: Recipe,
    places: Vec<PlaceData>,
    /// The instruction count at which chains of definitions are cut short.
    size_limit: usize,
}

impl<'a> Builder<'a> {
    pub(crate) fn new(gpu: &'a Generator, func: Function, seed: u64) -> Self {
        let mut random = Random::new(seed);
        let recipe = Recipe::new(&mut random, gpu.stage);
        let mut builder = Self { gpu, func, random, recipe, places: Vec::new(), size_limit: 0 };
        builder.allow(builder.recipe.size);
        builder
    }

    /// Leaves room for about this many more instructions.
    pub(crate) fn allow(&mut self, instructions: usize) {
        self.size_limit = self.func.inst_limit() + instructions;
    }

    pub(crate) fn is_full(&self) -> bool {
        self.func.inst_limit() >= self.size_limit
    }

    pub(crate) fn finish(mut self) -> Function {
        for place in &self.places {
            self.func.remove(place.marker);
        }
        liveness::set_flags(&mut self.func, &mut self.random, self.recipe.kills);
        self.func
    }

    pub(crate) fn add_place(&mut self, position: Position, parent: Option<Place>) -> Place {
        let marker = self.func.insert(position, Instruction::verbatim(op::KILL, Vec::new()));
        let (values, incoming, is_divergent_join, is_loop_exit) = Default::default();
        self.places.push(PlaceData {
            marker,
            parent,
            values,
            incoming,
            is_divergent_join,
            is_loop_exit,
        });
        Place(self.places.len() - 1)
    }

    pub(crate) fn places(&self) -> impl Iterator<Item = Place> + use<> {
        (0..self.places.len()).map(Place)
    }

    /// The place itself, and then each that it can read from.
    pub(crate) fn ancestors(&self, place: Place) -> impl Iterator<Item = Place> {
        std::iter::successors(Some(place), |&place| self[place].parent)
    }

    pub(crate) fn block_of(&self, place: Place) -> Block {
        self.func.block_of(self[place].marker)
    }

    pub(crate) fn end_of(&self, place: Place) -> Position {
        Position::Before(self[place].marker)
    }

    /// The instruction that the next one of this place will follow.
    pub(crate) fn last_of(&self, place: Place) -> Option<Inst> {
        self.func.previous_inst(self[place].marker)
    }

    pub(crate) fn want(&self, class: RegClass, at: Place) -> Want {
        let read_as = if class.bits() == 64 { ValueType::I64 } else { ValueType::I32 };
        Want { class, read_as, at, depth: self.recipe.depth }
    }

    /// An instruction as llc's reader would complete it.
    pub(crate) fn instruction(
        &self,
        opcode: Opcode,
        explicit: impl IntoIterator<Item = Operand>,
    ) -> Instruction {
        let mut instruction = Instruction::described_by(self.func.desc(opcode), explicit);
        for operand in &mut instruction.operands {
            match operand {
                Operand::Reg(reg)
                    if reg.is(RegFlags::IMPLICIT) && reg.reg == PhysReg::VCC.into() =>
                {
                    reg.reg = self.gpu.subtarget.vcc().into();
                }
                _ => {}
            }
        }
        instruction
    }

    pub(crate) fn emit(
        &mut self,
        at: Place,
        opcode: Opcode,
        explicit: impl IntoIterator<Item = Operand>,
    ) -> Inst {
        let instruction = self.instruction(opcode, explicit);
        let results =
            instruction.regs().filter(RegOperand::is_def).filter_map(|it| it.reg.as_virtual());
        self.places[at.0].values.extend(results);
        self.func.insert(self.end_of(at), instruction)
    }

    /// Emits an instruction with one result, and gives a read of that.
    pub(crate) fn define(
        &mut self,
        want: Want,
        opcode: Opcode,
        inputs: impl IntoIterator<Item = Operand>,
    ) -> RegOperand {
        let result = self.new_register(want.class);
        self.emit(want.at, opcode, [write(result)].into_iter().chain(inputs));
        RegOperand::read(result)
    }

    /// A register of this class or, now and then, of one that some other operand has narrowed it to.
    pub(crate) fn new_register(&mut self, class: RegClass) -> VReg {
        let narrower = self.random.percent(self.recipe.narrow_classes).then(|| {
            self.random
                .pick(self.gpu.classes.narrow())
                .and_then(|it| self.gpu.classes.common(it, class))
        });
        self.func.add_vreg(narrower.flatten().unwrap_or(class))
    }

    /// Whether an operand of class `wanted` can read this register, or this part of it.
    pub(crate) fn fits(&self, value: VReg, part: Option<SubReg>, wanted: RegClass) -> bool {
        self.func[value].class.is_some_and(|class| match part {
            Some(index) => index.bits() == wanted.bits() && class.has_part_in(index, wanted),
            None => wanted.includes(class),
        })
    }

    pub(crate) fn add_argument(&mut self, reg: PhysReg) {
        let entry = self.block_of(Place::ENTRY);
        if !self.func[entry].live_ins.iter().any(|live_in| live_in.reg == reg) {
            self.func[entry].live_ins.push(LiveIn { reg, lanes: None });
        }
    }
}

impl std::ops::Index<Place> for Builder<'_> {
    type Output = PlaceData;

    fn index(&self, place: Place) -> &PlaceData {
        &self.places[place.0]
    }
}

impl std::ops::IndexMut<Place> for Builder<'_> {
    fn index_mut(&mut self, place: Place) -> &mut PlaceData {
        &mut self.places[place.0]
    }
}

pub(crate) fn read(reg: impl Into<Reg>) -> Operand {
    RegOperand::read(reg).into()
}

pub(crate) fn write(reg: impl Into<Reg>) -> Operand {
    RegOperand::write(reg).into()
}

pub(crate) fn implicit(reg: RegOperand) -> Operand {
    reg.with(RegFlags::IMPLICIT).into()
}
