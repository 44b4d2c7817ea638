//! The immediate fields of an instruction: modifiers, selectors and offsets.

use crate::availability::has_8_bit_floats;
use crate::builder::Builder;
use crate::constants::{is_float, width};
use crate::family::result_type;
use OperandName::{Clamp, DppCtrl, DstSel, Offset, Omod, Src0, Src0Sel, Src1, Src1Sel, Src2};
use difftest_amdgpu::{
    Change, Feature, Generation, InstrDesc, OpcodeFlags, OperandInfo, OperandKind, OperandName,
    SourceModifiers, ValueType,
};

const SDWA_OMOD: Feature = Feature::named("sdwa-omod");
const INT_CLAMP: Feature = Feature::named("int-clamp-insts");
/// The bit of the cache policy that multiplies the vector offset by the size of the access.
const SCALE_OFFSET: i64 = 1 << 11;
/// The SDWA selectors of a byte, a word and the whole register are 0 to 6.
const SDWA_SELECTORS: u32 = 7;

impl Builder<'_> {
    /// A value for an operand that takes no register. A modifier is set with this chance.
    pub(crate) fn field(&mut self, desc: InstrDesc, info: &OperandInfo, chance: u32) -> i64 {
        let mut sources = [Src0, Src1, Src2].into_iter();
        if let Some(source) = sources.find(|it| info.name.is_some() && it.modifiers() == info.name)
        {
            return self.source_modifiers(desc, source, chance).bits();
        }
        match (info.name, info.kind) {
            (_, OperandKind::Literal(bits)) => {
                self.random.constant(result_type(desc).unwrap_or(ValueType::I32), bits.into())
            }
            (Some(Clamp), _) => (self.can_clamp(desc) && self.random.percent(chance)).into(),
            (Some(Omod), _) if self.can_scale(desc) && self.random.percent(chance / 2) => {
                self.random.one_of([1, 2, 3])
            }
            (Some(DstSel | Src0Sel | Src1Sel), _) => {
                self.random.below(SDWA_SELECTORS + 4).min(SDWA_SELECTORS - 1).into()
            }
            (Some(DppCtrl), _) => self.dpp_control(),
            (Some(Offset), _)
                if !desc.is(OpcodeFlags::FLAT)
                    || self.gpu.subtarget.generation() >= Generation::Gfx9 =>
            {
                self.random.one_of([0, 0, 4, 16])
            }
            (Some(OperandName::Cpol), _)
                if self.can_scale_offset(desc) && self.random.percent(20) =>
            {
                SCALE_OFFSET
            }
            // The lowest bit of the cache policy asks an atomic for the old value.
            (Some(OperandName::Cpol), _) => desc.is(OpcodeFlags::ATOMIC_RETURN).into(),
            (None, _) if desc.is(OpcodeFlags::DPP) => self.dpp_field(desc, info),
            _ => 0,
        }
    }

    /// The masks of rows and banks follow the control, and then `bound_ctrl`.
    fn dpp_field(&mut self, desc: InstrDesc, info: &OperandInfo) -> i64 {
        let mut from_control = desc.operands().iter().skip_while(|it| it.name != Some(DppCtrl));
        match from_control.position(|it| std::ptr::eq(it, info)) {
            Some(1 | 2) => self.random.one_of([15, 15, 5]),
            Some(3) => self.random.below(2).into(),
            _ => 0,
        }
    }

    fn can_scale_offset(&self, desc: InstrDesc) -> bool {
        let is_indexed = desc.is(OpcodeFlags::FLAT_SCRATCH) && desc.has(OperandName::Vaddr);
        is_indexed && self.gpu.subtarget.has(Feature::GFX1250_INSTS)
    }

    fn can_clamp(&self, desc: InstrDesc) -> bool {
        !desc.is(OpcodeFlags::COMPARE | OpcodeFlags::WMMA)
            && !has_8_bit_floats(desc)
            && (result_type(desc).is_some()
                || desc.is(OpcodeFlags::INT_CLAMP | OpcodeFlags::CLAMP_LO)
                    && self.gpu.subtarget.has(INT_CLAMP))
    }

    fn can_scale(&self, desc: InstrDesc) -> bool {
        result_type(desc).is_some()
            && !has_8_bit_floats(desc)
            && (!desc.is(OpcodeFlags::SDWA) || self.gpu.subtarget.has(SDWA_OMOD))
    }

    fn source_modifiers(
        &mut self,
        desc: InstrDesc,
        source: OperandName,
        chance: u32,
    ) -> SourceModifiers {
        use SourceModifiers as Bits;
        let info = desc.position(source).map(|at| &desc.operands()[at]);
        let read_as = info.and_then(|info| info.kind.value_type()).unwrap_or(ValueType::I32);
        let name = desc.name();
        let is_packed = desc.is(OpcodeFlags::VOP3P) && !name.contains("_MIX");
        let usual = if is_packed { Bits::OP_SEL_HI } else { Bits::empty() };
        if desc.is(OpcodeFlags::WMMA) || has_8_bit_floats(desc) || !self.random.percent(chance) {
            return usual;
        }
        let mut allowed = Bits::empty();
        if is_float(read_as) || name.starts_with("V_CNDMASK") {
            allowed |= Bits::NEG;
            // The bits that say `abs` elsewhere name its second result.
            allowed.set(Bits::ABS, !name.starts_with("V_DIV_SCALE"));
        }
        if desc.is(OpcodeFlags::SDWA) && !is_float(read_as) && !name.starts_with("V_CNDMASK") {
            let has_own_bit = desc.release().has(Change::SextHasOwnBit);
            return if has_own_bit { Bits::SEXT } else { Bits::NEG };
        }
        if desc.is(OpcodeFlags::VOP3P) && !desc.is(OpcodeFlags::DOT) {
            allowed |= Bits::OP_SEL | Bits::OP_SEL_HI;
        } else if desc.is(OpcodeFlags::VOP3_OP_SEL)
            && width(read_as) == 16
            && !name.contains("_t16")
            && !name.contains("_fake16")
        {
            allowed |= Bits::OP_SEL;
        }
        usual ^ (Bits::from_bits_retain(self.random.below(16).into()) & allowed)
    }
}
