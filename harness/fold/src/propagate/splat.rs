//! A REG_SEQUENCE of one constant is that constant, to an operand that repeats it as it reads.
//!
//! ```text
//! %0 = V_MOV_B32_e32 1065353216
//! %1 = REG_SEQUENCE %0, %subreg.sub0, %0, %subreg.sub1, %0, %subreg.sub2, %0, %subreg.sub3
//! %4 = V_MFMA_F32_4X4X1F32_vgprcd_e64 %2, %3, %1, …   =>   … %2, %3, 1065353216, …
//! ```
//!
//! The elements may be 64 bits wide and given as pairs of halves. The operand must read elements
//! of that width, unless the constant is 0 or -1, which are the same at any width. Copies of the
//! REG_SEQUENCE count as well.

use super::plan::{Plans, Room};
use crate::analysis::readers_until_overwritten;
use crate::legality;
use crate::moves::{self, Value};
use crate::pass::{Folded, Pass, require};
use crate::steps::{Departure, Guard, Rule};
use difftest_amdgpu::{
    Constants, OpcodeFlags, OperandInfo, OperandKind, RegClass, SubReg, ValueType,
};
use difftest_mir::{Inst, Operand, Reg, Slot};

#[derive(Clone, Copy)]
pub(super) struct Splat {
    element: i64,
    class: RegClass,
}

impl Splat {
    pub(super) fn of(pass: &Pass, sequence: Inst) -> Option<Self> {
        let func = &*pass.func;
        let pieces = moves::pieces(func, sequence)?;
        let constants =
            pieces.iter().map(|piece| func[moves::origin(func, piece.slot, &pass.budget)].as_imm());
        let constants: Vec<i64> = constants.collect::<Option<_>>()?;
        let class = moves::piece_class(func, &pieces)?;
        if constants.iter().all(|&constant| constant == constants[0]) {
            return Some(Self { element: constants[0], class });
        }

        require(pieces.len().is_multiple_of(2) && constants[0] != constants[1])?;
        let dword = |piece: &moves::Piece| piece.index.offset().div_ceil(32);
        require(pieces.chunks(2).all(|pair| dword(&pair[0]) + 1 == dword(&pair[1])))?;
        let joined = |pair: &[i64]| pair[1] << 32 | pair[0] & 0xffff_ffff;
        let element = joined(&constants);
        require(constants.chunks(2).all(|pair| joined(pair) == element))?;
        let class = func[moves::result(func, sequence)?].class?.part(SubReg::SUB0_SUB1)?;
        Some(Self { element, class })
    }

    fn fits_any_width(self) -> bool {
        matches!(self.element, 0 | -1)
    }

    /// The readers of a copy of the splat, each with the register that it reads.
    pub(super) fn readers_through(self, pass: &Pass, source: Slot) -> Option<Vec<(Slot, Reg)>> {
        let (func, copy) = (&*pass.func, source.inst);
        require(moves::source(func, copy) == Some(source))?;
        let offset = func[source].as_reg()?.sub.map_or(0, SubReg::offset);
        let splits_element = !offset.is_multiple_of(self.class.bits()) && !self.fits_any_width();
        let reg = func[copy].result()?.reg;
        let is_tuple = func.class_of(reg)?.bits() > 32;
        pass.depart_if(
            splits_element && is_tuple && self.class.bits() == 64,
            Departure::SplatMisaligned,
        )?;
        let readers: Vec<Slot> = match reg {
            Reg::Physical(physical) => {
                let is_whole = |slot: &Slot| func[*slot].as_reg().is_some_and(|it| it.reg == reg);
                readers_until_overwritten(func, copy, physical, &pass.budget)
                    .into_iter()
                    .filter(is_whole)
                    .collect()
            }
            _ => func.uses(reg.as_virtual()?).collect(),
        };
        let readers = pass.replayer.splat_copy_to_physreg(func, reg).unwrap_or(readers);
        Some(readers.into_iter().map(|reader| (reader, reg)).collect())
    }

    pub(super) fn offer(
        self,
        pass: &Pass,
        plans: &mut Plans,
        slot: Slot,
        def: Inst,
    ) -> Option<Folded> {
        let desc = pass.func[slot.inst].desc();
        let info = desc.operands().get(slot.index).filter(|info| info.kind.is_source())?;
        let tuple = info.class(pass.subtarget())?;
        if !self.fits_any_width() {
            let element_class = element_index(info).and_then(|index| tuple.part(index));
            pass.need(
                element_class.and_then(|it| pass.registers().common_subclass(it, self.class)),
                Guard::SplatWidth,
            )?;
        }
        let whole = Operand::Imm(self.element);
        legality::check(pass, slot, whole)?;
        pass.depart_if(desc.is(OpcodeFlags::SDWA), Departure::SplatIntoSdwa)?;
        pass.note(Rule::Splat);
        plans.add(pass, slot, Value { whole, part: None, def }, Room::Ready)
    }
}

/// The first element of a tuple operand that repeats an inline constant.
fn element_index(info: &OperandInfo) -> Option<SubReg> {
    let OperandKind::Source(value_type, constants) = info.kind else { return None };
    require(info.is_pair || matches!(constants, Constants::Inline | Constants::InlineAccumulator))?;
    match value_type {
        ValueType::I32 | ValueType::F32 => Some(SubReg::SUB0),
        ValueType::I64 | ValueType::F64 => Some(SubReg::SUB0_SUB1),
        _ => None,
    }
}
