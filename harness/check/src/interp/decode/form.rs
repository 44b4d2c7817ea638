//! What follows from an opcode alone. It is worked out once, from the name and the manuals.
//!
//! LLVM's word on what commutes and on what zeroes a high half is under test, so it is not used.

use super::access::Access;
use super::meaning::{Meaning, meaning};
use super::memory::{self, Narrow};
use super::name::Name;
use crate::interp::float::Format;
use crate::interp::program::{Depends, Opaque, Rest, SideEffects};
use crate::interp::semantics::Type;
use difftest_amdgpu::{
    Generation, InstrDesc, Opcode, OpcodeFlags, OperandName, PhysReg, Release, op,
};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

#[derive(Clone, Copy, Debug)]
pub(super) struct Form {
    pub meaning: Meaning,
    /// What it is if it has no meaning, or if its operands do not fit the one it has.
    pub opaque: Opaque,
    /// The type of an ALU result, or of each of its halves if it is packed.
    pub result: Option<Type>,
    pub is_packed: bool,
    /// Whether its scalar result has a bit for each lane.
    pub makes_mask: bool,
    /// Whether a source typed as 16 bits may be read as 32.
    pub is_mixed: bool,
    pub writes_high_half: bool,
    pub narrow: Option<Narrow>,
    pub access: Option<Access>,
    /// For a DPP or a short form, another form, which has types for more of the sources.
    pub typed_form: Option<Opcode>,
    pub is_float_dot: bool,
    /// Whether an inline `bf16` fills both halves, and whether from GFX1250 on it is an `f32`.
    pub repeats_inline: bool,
    pub takes_single_inline: bool,
    /// Whether it reads a 32-bit literal in a 64-bit operand as signed.
    pub extends_sign: bool,
    /// Whether its second source is an exponent, whatever type the tables give it.
    pub scales: bool,
    /// Whether it is a multiply-add with a tied or a literal addend or factor.
    pub accumulates: bool,
    pub selects: bool,
    /// Whether its first operand is a mask, of which each active lane takes its bit.
    pub takes_condition: bool,
    has_op_sel: bool,
}

impl Form {
    pub(super) fn of(desc: InstrDesc) -> Self {
        thread_local! {
            static KNOWN: RefCell<FxHashMap<(Opcode, Release), Form>> = RefCell::default();
        }
        KNOWN.with_borrow_mut(|known| {
            *known.entry((*desc, desc.release())).or_insert_with(|| Self::new(desc))
        })
    }

    fn new(desc: InstrDesc) -> Self {
        // The name of an unknown opcode is no promise, so it has no word that means anything.
        let whole_name = Name::new(desc.name());
        let name = if desc.is_unknown() { &Name::new("") } else { &whole_name };
        let accumulates = ["MAC", "FMAC", "MADAK", "MADMK", "FMAAK", "FMAMK"];
        let opaque = Opaque {
            key: whole_name.canonical(),
            commutes: commutes(name),
            depends: depends(desc, name),
            side_effects: side_effects(desc, name),
            memory: memory::of_opcode(desc, name, side_effects(desc, name)),
            is_guess: is_guess(desc, name),
        };
        Self {
            meaning: meaning(desc, name),
            opaque,
            result: result_type(desc, name),
            is_packed: name.has_prefix("PK"),
            makes_mask: name.unit == "V" && (name.has_prefix("CMP") || desc.def_count() > 1),
            is_mixed: name.has_prefix("MIX"),
            writes_high_half: name.has("MIXHI"),
            narrow: Narrow::of(desc, name),
            access: Access::of(desc, name),
            typed_form: typed_form(desc),
            takes_condition: name.unit == "SI" && name.has("I1"),
            is_float_dot: name.has_prefix("DOT")
                && name.types.first().is_some_and(|it| it.format().is_some()),
            repeats_inline: name.stem == "DOT2",
            takes_single_inline: !(name.has_prefix("DOT")
                || name.has("CVT") && name.has_prefix("PK")
                || desc.is(OpcodeFlags::WMMA | OpcodeFlags::SWMMAC)
                || desc.name().contains("_PSEUDO")),
            extends_sign: name.types.contains(&Type::Signed(64)),
            scales: name.has("LDEXP"),
            accumulates: name.has_any(&accumulates),
            selects: name.has("CNDMASK"),
            has_op_sel: desc.has(OperandName::OpSel),
        }
    }

    /// What is left of a DPP form once its first source is shuffled.
    pub(super) fn without_dpp(self) -> Self {
        Self { opaque: Opaque { depends: Depends::Nothing, ..self.opaque }, ..self }
    }

    /// What a 16-bit result leaves in the other half of its VGPR. GFX8 zeroes it. GFX9 keeps it
    /// for the opcodes that have op_sel or accumulate, and later GPUs always keep it. Until
    /// registers are allocated, nothing says what there was to keep.
    pub(super) fn other_half(&self, generation: Generation) -> Rest {
        match generation {
            _ if generation <= Generation::Gfx8 => Rest::Zeroed,
            Generation::Gfx9 if !self.has_op_sel && !self.accumulates => Rest::Zeroed,
            _ => Rest::Undefined,
        }
    }
}

fn result_type(desc: InstrDesc, name: &Name) -> Option<Type> {
    let is_matrix = desc.is(OpcodeFlags::MAI | OpcodeFlags::WMMA | OpcodeFlags::SWMMAC);
    let is_alu = name.unit == "V" || desc.is(OpcodeFlags::SALU) && !desc.is(OpcodeFlags::SMRD);
    match *name.types.first()? {
        _ if !is_alu || is_matrix || name.starts_with_small_float() => None,
        // These are named after their sources.
        _ if name.has_prefix("SAD") => Some(Type::Unsigned(32)),
        _ if name.has("INTERP") && name.has_prefix("P1") => Some(Type::Float(Format::F32)),
        result => Some(result),
    }
}

fn commutes(name: &Name) -> bool {
    const STEMS: [&str; 13] =
        ["ADD", "MUL", "MAD", "MAC", "FMA", "MIN", "MAX", "MED3", "DOT", "SAD", "AND", "OR", "XOR"];
    let stem = name.stem.strip_prefix("PK_").unwrap_or(&name.stem);
    let is_lopsided = matches!(stem, "MIN_LEGACY" | "MAX_LEGACY" | "MULLIT")
        || stem.starts_with("ANDN")
        || stem.starts_with("ORN")
        || name.has("FP8") && name.has("BF8")
        || name.has_prefix("IU");
    let is_alu = matches!(name.unit, "V" | "S");
    let is_symmetric = stem == "ABSDIFF" || STEMS.iter().any(|it| stem.starts_with(it));
    is_alu && is_symmetric && !is_lopsided
}

fn depends(desc: InstrDesc, name: &Name) -> Depends {
    use OpcodeFlags as Flags;
    let shuffles = ["PERMLANE", "SWIZZLE", "PERMUTE", "BPERMUTE", "REDUCE"];
    let is_private = desc.is(Flags::FLAT_SCRATCH | Flags::VINTRP | Flags::LDSDIR | Flags::SPILL);
    let may_be_private = desc.is(Flags::MUBUF | Flags::MTBUF) || name.unit == "FLAT";
    if desc.is(Flags::DPP | Flags::MAI | Flags::WMMA | Flags::SWMMAC)
        || shuffles.iter().any(|word| name.has_prefix(word))
        || desc.is(Flags::MAY_LOAD) && name.has_prefix("TR")
    {
        Depends::OtherLanes
    } else if may_be_private {
        Depends::PerhapsLaneNumber
    } else if is_private || desc.is(Flags::NEVER_UNIFORM) || name.has("ADDTID") {
        Depends::LaneNumber
    } else {
        Depends::Nothing
    }
}

fn typed_form(desc: InstrDesc) -> Option<Opcode> {
    if let Some(stem) = desc.name().strip_suffix("_e32") {
        return Opcode::of_any_release(&format!("{stem}_e64"));
    }
    let stem = desc.name().strip_suffix("_dpp")?;
    [stem.to_owned(), format!("{stem}_e32")].iter().find_map(|name| Opcode::of_any_release(name))
}

/// Every bit that the others read can matter, and they can give any value: memory, matrix and dot
/// products, exchanges between lanes, interpolation, addresses, and which pixels are live.
fn is_guess(desc: InstrDesc, name: &Name) -> bool {
    use OpcodeFlags as Flags;
    let is_open = desc.is(Flags::MAY_LOAD | Flags::MAI | Flags::WMMA | Flags::SWMMAC | Flags::DOT)
        || ["DOT", "PERMLANE", "INTERP", "MOVREL", "GETPC"].iter().any(|it| name.has_prefix(it))
        || name.has_any(&["INDIRECT", "indirect", "PC", "LIVE"])
        || name.unit == "DS";
    !is_open && !side_effects(desc, name).is_observed()
}

fn side_effects(desc: InstrDesc, name: &Name) -> SideEffects {
    use OpcodeFlags as Flags;
    let leaves_memory_alone =
        ["NOP", "SLEEP", "SETPRIO", "DELAY", "CLAUSE", "SETREG", "GETREG", "MODE"];
    if desc.is(Flags::RETURN) || *desc == op::ENDPGM_TRAP {
        SideEffects::Returns
    } else if name.has("FENCE") && name.unit == "ATOMIC" {
        SideEffects::Orders
    } else if name.has_any(&leaves_memory_alone)
        || matches!(name.unit, "SCHED" | "IGLP" | "EXP" | "ADJCALLSTACKUP" | "ADJCALLSTACKDOWN")
    {
        SideEffects::Signals
    } else if desc.is(Flags::MAY_STORE) && !desc.is(Flags::SIDE_EFFECTS | Flags::CALL) {
        SideEffects::Stores
    } else if desc.is(Flags::MAY_STORE | Flags::SIDE_EFFECTS | Flags::CALL | Flags::TERMINATOR)
        || desc.is_inline_asm()
        || desc.def_count() == 0 && desc.implicit_defs().is_empty() && *desc != op::KILL
        || desc.implicit_defs().iter().any(|reg| reg.overlaps(PhysReg::EXEC))
    {
        SideEffects::Acts
    } else if desc.is(Flags::MAY_LOAD) {
        SideEffects::Reads
    } else {
        SideEffects::None
    }
}
