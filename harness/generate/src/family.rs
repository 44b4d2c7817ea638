//! Opcodes in groups, one for each kind of instruction that a family of folds looks at.

use crate::constants::{element, width};
use difftest_amdgpu::{InstrDesc, OpcodeFlags, OperandName, Relation, ValueType};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    /// Every operation, those of the other families included.
    Any,
    Bitwise,
    /// An and, usually with a mask of the low bits.
    Mask,
    Select,
    Add,
    MultiplyAdd,
    /// A maximum, usually clamped and of a value with itself.
    Clamp,
    /// A float multiply or add, usually by a factor that an output modifier has.
    Scale,
    /// Any operation that has an output modifier or a float clamp.
    Modifiable,
    Half,
    Packed,
    Matrix,
    Lane,
    Compare,
    /// A shift, a mask or a bit field, usually of a whole byte or half.
    Extract,
    /// Any operation that has a 32-bit encoding, and so forms with SDWA and DPP.
    Short,
    Sdwa,
    Dpp,
    Load,
    Store,
}

impl Family {
    pub(crate) const ALL: [Self; 20] = [
        Self::Any,
        Self::Bitwise,
        Self::Mask,
        Self::Select,
        Self::Add,
        Self::MultiplyAdd,
        Self::Clamp,
        Self::Scale,
        Self::Modifiable,
        Self::Half,
        Self::Packed,
        Self::Matrix,
        Self::Lane,
        Self::Compare,
        Self::Extract,
        Self::Short,
        Self::Sdwa,
        Self::Dpp,
        Self::Load,
        Self::Store,
    ];

    pub(crate) fn includes(self, desc: InstrDesc) -> bool {
        if is_access(desc) {
            return self == if desc.def_count() == 0 { Self::Store } else { Self::Load };
        }
        let name = desc.name();
        let word = name.split('_').find(|word| !matches!(*word, "S" | "V" | "PK")).unwrap_or("");
        let is_float = result_type(desc).is_some();
        let is_matrix = desc.is(OpcodeFlags::WMMA) || word == "MFMA";
        let is_compare = word.contains("CMP");
        // These encodings take hardly any fold, so they would only thin the families out.
        let is_special = desc.is(OpcodeFlags::SDWA | OpcodeFlags::DPP);
        let is_among = |words: &str| words.split(' ').any(|it| it == word) && !is_special;
        match self {
            Self::Any => !is_matrix && !is_compare,
            Self::Bitwise => {
                is_among(
                    "AND OR XOR NOT NAND NOR XNOR ANDN2 ORN2 LSHL LSHR ASHR LSHLREV LSHRREV ASHRREV",
                ) && !name.contains("16")
                    && !desc.has(OperandName::Src2)
            }
            Self::Mask => name.contains("_AND_B32") && !is_special,
            Self::Select => is_among("CNDMASK CSELECT"),
            Self::Add => {
                is_among("ADD SUB SUBREV ADDC SUBB SUBBREV") && !is_float && name.contains("32")
                    || name == "S_MUL_I32"
            }
            Self::MultiplyAdd => is_among("MAC FMAC FMAAK FMAMK MADAK MADMK DOT2C"),
            Self::Clamp => {
                is_among("MAX")
                    && is_float
                    && desc.has(OperandName::Clamp)
                    && !name.contains("LEGACY")
            }
            Self::Scale => {
                is_among("MUL ADD")
                    && is_float
                    && desc.has(OperandName::Omod)
                    && !name.contains("LEGACY")
            }
            Self::Modifiable => {
                !is_compare
                    && (desc.has(OperandName::Omod)
                        || desc.is(OpcodeFlags::FP_CLAMP | OpcodeFlags::CLAMP_LO)
                            && desc.has(OperandName::Clamp))
            }
            Self::Half => {
                !is_compare
                    && !is_matrix
                    && !is_special
                    && name.contains("16")
                    && !desc.is(OpcodeFlags::PACKED)
            }
            Self::Packed => !is_special && (name.starts_with("V_PK_") || desc.is(OpcodeFlags::DOT)),
            Self::Matrix => is_matrix,
            Self::Lane => is_among("READFIRSTLANE READLANE WRITELANE"),
            Self::Compare => is_compare && !is_special,
            Self::Extract => {
                is_among("LSHLREV LSHRREV ASHRREV BFE AND")
                    && name.starts_with("V_")
                    && !desc.is(OpcodeFlags::PACKED)
                    && !name.contains("64_")
                    && !name.contains("_OR_")
            }
            Self::Short => {
                let is_short = desc.is(OpcodeFlags::VOP1 | OpcodeFlags::VOP2);
                !is_special && (is_short || desc.related(Relation::E32).is_some())
            }
            Self::Sdwa => desc.is(OpcodeFlags::SDWA),
            Self::Dpp => desc.is(OpcodeFlags::DPP),
            Self::Load | Self::Store => false,
        }
    }
}

/// Whether it is a plain load, store or atomic add, in any of the forms that an address takes.
pub(crate) fn is_access(desc: InstrDesc) -> bool {
    const WORDS: &str = "GLOBAL FLAT SCRATCH BUFFER DS S LOAD STORE READ WRITE READ2 WRITE2 ATOMIC ADD RTN \
        DWORD DWORDX2 DWORDX4 USHORT SHORT B32 B64 U32 SADDR SVS OFFEN OFFSET IMM VBUFFER gfx9";
    let name = desc.name();
    let is_scalar_write = desc.is(OpcodeFlags::SMRD)
        && !name.starts_with("S_LOAD")
        && !name.starts_with("S_BUFFER_LOAD");
    desc.is(OpcodeFlags::MAY_LOAD | OpcodeFlags::MAY_STORE)
        && name.split('_').all(|word| WORDS.split_whitespace().any(|it| it == word))
        && !is_scalar_write
        && !(name.starts_with("FLAT") && name.contains("SADDR"))
}

/// The type of a float result. The first type in a name is the result's, as in `V_CVT_F16_F32`.
pub(crate) fn result_type(desc: InstrDesc) -> Option<ValueType> {
    let is_type = |word: &&str| {
        word.ends_with(['2', '4', '6', '8']) && word.trim_end_matches(char::is_numeric).len() <= 2
    };
    match desc.name().split('_').find(is_type)? {
        "F16" => Some(ValueType::F16),
        "BF16" => Some(ValueType::Bf16),
        "F32" => Some(ValueType::F32),
        "F64" => Some(ValueType::F64),
        _ => None,
    }
}

/// Whether a reader of this type could take the result without a bit cast.
pub(crate) fn gives(desc: InstrDesc, wanted: ValueType) -> bool {
    let is_packed = desc.name().contains("_PK");
    let is_same_kind = match result_type(desc) {
        Some(float) => float == element(wanted),
        None => {
            !crate::constants::is_float(wanted)
                && (width(element(wanted)) == 16) == desc.name().contains("16")
        }
    };
    is_same_kind && is_packed == (element(wanted) != wanted)
}
