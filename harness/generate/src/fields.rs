//! The immediate fields of an instruction: modifiers, selectors and offsets.

use crate::builder::Builder;
use crate::constants::{is_float, width};
use crate::family::result_type;
use OperandName::{Clamp, DppCtrl, DstSel, Offset, Omod, Src0, Src0Sel, Src1, Src1Sel, Src2};
use difftest_amdgpu::{
    Feature, Generation, Opcode, OpcodeFlags, OperandInfo, OperandKind, OperandName,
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
    pub(crate) fn field(&mut self, opcode: Opcode, info: &OperandInfo, chance: u32) -> i64 {
        let mut sources = [Src0, Src1, Src2].into_iter();
        if let Some(source) = sources.find(|it| info.name.is_some() && it.modifiers() == info.name)
        {
            return self.source_modifiers(opcode, source, chance).bits();
        }
        match (info.name, info.kind) {
            (_, OperandKind::Literal(bits)) => {
                self.random.constant(result_type(opcode).unwrap_or(ValueType::I32), bits.into())
            }
            (Some(Clamp), _) => (self.can_clamp(opcode) && self.random.percent(chance)).into(),
            (Some(Omod), _) if self.can_scale(opcode) && self.random.percent(chance / 2) => {
                self.random.one_of([1, 2, 3])
            }
            (Some(DstSel | Src0Sel | Src1Sel), _) => {
                self.random.below(SDWA_SELECTORS + 4).min(SDWA_SELECTORS - 1).into()
            }
            // A permutation within each four lanes, which every GPU with DPP has.
            (Some(DppCtrl), _) => self.random.below(256).into(),
            (Some(Offset), _)
                if !opcode.is(OpcodeFlags::FLAT)
                    || self.gpu.subtarget.generation() >= Generation::Gfx9 =>
            {
                self.random.one_of([0, 0, 4, 16])
            }
            (Some(OperandName::Cpol), _)
                if self.can_scale_offset(opcode) && self.random.percent(20) =>
            {
                SCALE_OFFSET
            }
            // The lowest bit of the cache policy asks an atomic for the old value.
            (Some(OperandName::Cpol), _) => opcode.is(OpcodeFlags::ATOMIC_RETURN).into(),
            (None, _) if opcode.is(OpcodeFlags::DPP) => self.dpp_field(opcode, info),
            _ => 0,
        }
    }

    /// The masks of rows and banks follow the control.
    fn dpp_field(&mut self, opcode: Opcode, info: &OperandInfo) -> i64 {
        let after_control = opcode.operands().iter().skip_while(|it| it.name != Some(DppCtrl));
        let is_mask = after_control.skip(1).take(2).any(|it| std::ptr::eq(it, info));
        if is_mask { self.random.one_of([15, 15, 5]) } else { 0 }
    }

    fn can_scale_offset(&self, opcode: Opcode) -> bool {
        let is_indexed = opcode.is(OpcodeFlags::FLAT_SCRATCH) && opcode.has(OperandName::Vaddr);
        is_indexed && self.gpu.subtarget.has(Feature::GFX1250_INSTS)
    }

    fn can_clamp(&self, opcode: Opcode) -> bool {
        !opcode.is(OpcodeFlags::COMPARE | OpcodeFlags::WMMA)
            && (result_type(opcode).is_some()
                || opcode.is(OpcodeFlags::INT_CLAMP | OpcodeFlags::CLAMP_LO)
                    && self.gpu.subtarget.has(INT_CLAMP))
    }

    fn can_scale(&self, opcode: Opcode) -> bool {
        result_type(opcode).is_some()
            && (!opcode.is(OpcodeFlags::SDWA) || self.gpu.subtarget.has(SDWA_OMOD))
    }

    fn source_modifiers(
        &mut self,
        opcode: Opcode,
        source: OperandName,
        chance: u32,
    ) -> SourceModifiers {
        use SourceModifiers as Bits;
        let info = opcode.position(source).map(|at| &opcode.operands()[at]);
        let read_as = info.and_then(|info| info.kind.value_type()).unwrap_or(ValueType::I32);
        let name = opcode.name();
        let is_packed = opcode.is(OpcodeFlags::VOP3P) && !name.contains("_MIX");
        let usual = if is_packed { Bits::OP_SEL_HI } else { Bits::empty() };
        if opcode.is(OpcodeFlags::WMMA) || !self.random.percent(chance) {
            return usual;
        }
        let mut allowed = Bits::empty();
        if is_float(read_as) || name.starts_with("V_CNDMASK") {
            allowed |= Bits::NEG;
            // The bits that say `abs` elsewhere name its second result.
            allowed.set(Bits::ABS, !name.starts_with("V_DIV_SCALE"));
        }
        if opcode.is(OpcodeFlags::VOP3P) && !opcode.is(OpcodeFlags::DOT) {
            allowed |= Bits::OP_SEL | Bits::OP_SEL_HI;
        } else if opcode.is(OpcodeFlags::VOP3_OP_SEL)
            && width(read_as) == 16
            && !name.contains("_t16")
            && !name.contains("_fake16")
        {
            allowed |= Bits::OP_SEL;
        }
        usual ^ (Bits::from_bits_retain(self.random.below(16).into()) & allowed)
    }
}
