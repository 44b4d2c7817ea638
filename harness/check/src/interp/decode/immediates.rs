//! What one instruction on one GPU reads from an immediate, where that is not the usual.

use super::constant::{self, Inline};
use super::{Current, Decoder};
use crate::interp::float::Format;
use difftest_amdgpu::{Change, Feature, Generation, OpcodeFlags, ValueType};
use difftest_mir::{Function, Instruction};
use rustc_hash::FxHashSet;

fn has_wide_type(inst: &Instruction, position: usize) -> bool {
    let of = inst.desc().operands().get(position).and_then(|it| it.kind.value_type());
    matches!(of, Some(ValueType::I64 | ValueType::F64))
}

/// A pseudo is split in two later, and so gets all 64 bits.
fn is_encoded(inst: &Instruction) -> bool {
    !inst.opcode.name().contains("_PSEUDO")
}

/// The immediates that the function has in 64-bit operands of real instructions.
pub(super) fn wide_literals(function: &Function) -> FxHashSet<i64> {
    let operands = function.all_insts().flat_map(|inst| {
        let inst = &function[inst];
        let immediates =
            inst.operands.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_imm()?)));
        immediates.filter(|&(at, it)| {
            !(-16..=64).contains(&it) && has_wide_type(inst, at) && is_encoded(inst)
        })
    });
    operands.map(|(_, value)| value).collect()
}

impl Decoder<'_> {
    pub(super) fn immediate(&self, current: &Current, position: usize, value: i64) -> u64 {
        let Some(of) = current.type_at(position) else { return value as u64 };
        let (usual, gpu) = (constant::supplied(value, of), &self.subtarget);
        let is_gfx1250 = gpu.has(Feature::GFX1250_INSTS) || gpu.generation() >= Generation::Gfx13;
        match (of, constant::inline(value, of)) {
            // rocjitsu, `Gfx11Dot2` and `Gfx12Dot`, both `InlineSourcesMatchHardware`.
            (ValueType::V2Bf16, Some(_))
                if current.form.repeats_inline
                    && gpu.generation() >= Generation::Gfx11
                    && !is_gfx1250 =>
            {
                (usual & 0xffff) * 0x1_0001
            }
            // CDNA 5 manual, 4.1 and 7.7.2.
            (ValueType::Bf16 | ValueType::V2Bf16, Some(Inline::Float(value)))
                if is_gfx1250 && current.form.takes_single_inline =>
            {
                Format::F32.encode(value)
            }
            (ValueType::V2F16, None)
                if current.inst.is(OpcodeFlags::VOP3P)
                    && !gpu.release().has(Change::PackedSplatIsLiteral)
                    && usual >> 16 == usual & 0xffff
                    && constant::inline(value, ValueType::F16).is_some() =>
            {
                constant::supplied(value as i16 as i64, ValueType::F16)
            }
            (ValueType::I64 | ValueType::F64, None) if self.is_short_literal(current, value) => {
                // RDNA 3 manual, 4.1.
                match of {
                    ValueType::F64 => usual & !0xffff_ffff,
                    _ if current.form.extends_sign => value as i32 as u64,
                    _ => usual & 0xffff_ffff,
                }
            }
            _ => usual,
        }
    }

    /// Whether only 32 bits of it are encoded. One that the input has already is taken as written,
    /// since no pass is to blame for it.
    fn is_short_literal(&self, current: &Current, value: i64) -> bool {
        let is_vop3 = current.inst.is(OpcodeFlags::VOP3 | OpcodeFlags::VOP3P);
        is_encoded(current.inst)
            && (is_vop3 || !self.subtarget.has(Feature::LITERALS_64_BIT))
            && !self.shared.input_literals.contains(&value)
    }
}
