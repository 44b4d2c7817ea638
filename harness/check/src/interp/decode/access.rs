//! Loads and stores as accesses of one word at one address. Two that are merged, or one that is
//! split, are then the same steps as before.

use super::name::Name;
use super::{Current, Decoder, Sources};
use crate::interp::bits::{mix_all, mix_text};
use crate::interp::program::{Action, Dest, Finish, Source, View};
use crate::interp::semantics::{Op, Operation, Type};
use difftest_amdgpu::{Feature, Generation, InstrDesc, OpcodeFlags, OperandName};
use difftest_mir::Operand;
use smallvec::{SmallVec, smallvec};

/// The bit of the cache policy that has GFX1250 scale an offset by the size of the access.
const SCALES_OFFSET: i64 = 1 << 11;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Family {
    /// With the size of an address.
    Flat(u8),
    Lds,
    Buffer,
    Scalar,
}

/// What follows from the opcode.
#[derive(Clone, Copy, Debug)]
pub(super) struct Access {
    family: Family,
    /// How many words it moves, if it does nothing else.
    pub words: Option<u8>,
    /// For `DS_READ2` and its kin, the unit of its two offsets, in bytes.
    stride: Option<i32>,
    /// Whether it loads into LDS, and adds its offset to that address too (CDNA 3 manual, 10.3).
    fills_lds: bool,
    /// The same for every width.
    pub word_key: u64,
}

/// What follows from the operands too.
pub(super) struct Addressing {
    pub address: Source,
    /// The words of a buffer descriptor that are not its base, where that is in the address.
    pub format: Option<Source>,
    /// The operands that the address stands for.
    pub parts: SmallVec<[usize; 4]>,
    /// The offset of each word, if the access can be taken apart.
    pub offsets: SmallVec<[i32; 4]>,
}

fn words_in(word: &str) -> Option<u8> {
    match word.strip_prefix("DWORD") {
        Some("") => Some(1),
        Some(count) => count.strip_prefix('X')?.parse().ok(),
        None => {
            ["B32", "B64", "B96", "B128"].iter().zip(1..).find(|it| *it.0 == word).map(|it| it.1)
        }
    }
}

impl Access {
    pub(super) fn of(desc: InstrDesc, name: &Name) -> Option<Self> {
        let family = match name.unit {
            _ if !desc.is(OpcodeFlags::MAY_LOAD | OpcodeFlags::MAY_STORE) => return None,
            "GLOBAL" if name.stem.starts_with("LOAD_LDS_") => Family::Flat(64),
            _ if name.has_any(&["LDS", "ADDTID", "BLOCK", "SRC2"]) => return None,
            "GLOBAL" | "FLAT" => Family::Flat(64),
            "SCRATCH" => Family::Flat(32),
            "DS" if desc.has(OperandName::Addr) => Family::Lds,
            "BUFFER" => Family::Buffer,
            "S" if name.has("LOAD") && !name.has("SCRATCH") => Family::Scalar,
            _ => return None,
        };
        let verb = name
            .words()
            .find(|it| ["LOAD", "STORE", "READ", "WRITE"].iter().any(|verb| it.starts_with(verb)));
        let is_plain = !name.has_any(&["TFE", "MONITOR", "LDS"]) && !name.has_prefix("TR");
        let size = name.words().find_map(words_in).filter(|_| is_plain && verb.is_some());
        let is_pair = verb.is_some_and(|it| it.contains('2'));
        let stride = size.filter(|_| is_pair).map(|words| {
            i32::from(words) * if verb.is_some_and(|it| it.ends_with("ST64")) { 256 } else { 4 }
        });
        // An LDS access of another size needs another alignment, and so is not the same.
        let own = [
            desc.is(OpcodeFlags::MAY_STORE).into(),
            size.filter(|_| family == Family::Lds).unwrap_or(0).into(),
        ];
        let rest = name.canonical_words().filter(|&it| Some(it) != verb && words_in(it).is_none());
        let word_key = mix_all(own.into_iter().chain(rest.map(mix_text)));
        let words = size.map(|words| if is_pair { 2 * words } else { words });
        (desc.has(OperandName::Offset) || stride.is_some()).then_some(Self {
            family,
            words,
            stride,
            fills_lds: name.has("LDS"),
            word_key,
        })
    }
}

impl Decoder<'_> {
    pub(super) fn addressing(&mut self, current: &Current) -> Option<Addressing> {
        use OperandName::{Addr, Cpol, Data0, Data1, Offset, Saddr, Sbase, Vaddr};
        let (access, inst) = (current.form.access?, current.inst);
        let position = |name| inst.desc().position(name).filter(|&it| it < inst.explicit_count());
        let number = |at: usize| {
            let value = i32::try_from(inst.operands.get(at)?.as_imm()?).ok()?;
            // An LDS offset is unsigned, though instruction selection prints a large one as negative.
            Some(match (access.family, access.stride) {
                (Family::Lds, None) => value & 0xffff,
                (Family::Lds, Some(_)) => value & 0xff,
                _ => value,
            })
        };
        if inst.field(Cpol) & SCALES_OFFSET != 0 {
            return None;
        }
        let words = 0..i32::from(access.words.unwrap_or(1));
        let (mut parts, mut offsets): (SmallVec<_>, SmallVec<_>) = match access.stride {
            Some(stride) => {
                let first = [Data1, Data0, Addr].into_iter().find_map(position)? + 1;
                let (starts, each) = ([number(first)?, number(first + 1)?], words.end / 2);
                let offset = |word| {
                    starts[(word / each) as usize]
                        .wrapping_mul(stride)
                        .wrapping_add(word % each * 4)
                };
                (smallvec![first, first + 1], words.map(offset).collect())
            }
            None => {
                let is_in_words = access.family == Family::Scalar
                    && self.subtarget.generation() < Generation::Gfx8;
                let start =
                    number(position(Offset)?)?.wrapping_mul(if is_in_words { 4 } else { 1 });
                (
                    smallvec![position(Offset)?],
                    words.map(|word| start.wrapping_add(word * 4)).collect(),
                )
            }
        };
        // A buffer checks its range on each part of an address, so only the stack's parts add up.
        let is_stack =
            inst.opcode.name().contains("OFFEN") && self.memory_text(inst).contains("addrspace 5");
        // An ADDR64 access checks no range, so its descriptor's base is one more addend.
        let descriptor =
            position(Vaddr).map(|it| it + 1).filter(|_| inst.opcode.name().contains("_ADDR64"));
        let format = descriptor.and_then(|at| {
            let place = self.place_at(current, at)?.part(64, 64);
            Some(Source::new(self.field(place, 64), Some(at as u16)))
        });
        let (bases, bits) = match access.family {
            Family::Buffer if format.is_some() => ([descriptor, position(Vaddr)], 64),
            Family::Flat(bits) => ([position(Saddr), position(Vaddr)], bits),
            Family::Lds => ([position(Addr), None], 32),
            Family::Buffer => ([position(Vaddr).filter(|_| is_stack), None], 32),
            Family::Scalar if inst.opcode.name().contains("BUFFER") => ([None; 2], 32),
            Family::Scalar => ([position(Sbase), None], 64),
        };
        parts.extend(bases.into_iter().flatten());
        let base = match bases {
            [Some(base), Some(index)] => self.indexed(current, [base, index], bits),
            [Some(base), None] | [None, Some(base)] => self.raw(current, base, bits),
            [None, None] => Source { operand: Some(parts[0] as u16), ..self.literal(0, bits) },
        };
        let address = base.viewed(View::Displaced(offsets[0]));

        let is_swizzled = access.family == Family::Buffer
            && inst.explicit_operands().last().and_then(Operand::as_imm) != Some(0);
        // A physical result may overlap the address, which the next word has yet to read.
        let may_overlap =
            offsets.len() > 1 && inst.result().is_some_and(|it| it.reg.as_physical().is_some());
        if access.words.is_none() || is_swizzled || may_overlap {
            offsets.clear();
        }
        // The second of two offsets is not in the address.
        if access.stride.is_some() && (offsets.is_empty() || self.is_ordered(inst)) {
            parts.remove(1);
        }
        if access.fills_lds {
            parts.remove(0);
        }
        Some(Addressing { address, format, parts, offsets })
    }

    /// A scalar base plus each lane's offset.
    fn indexed(&mut self, current: &Current, [base, index]: [usize; 2], bits: u8) -> Source {
        let is_signed = self.subtarget.has(Feature::GFX1250_INSTS) && bits > 32;
        let view = if is_signed { View::Extended(bits) } else { View::Bits };
        let index_bits = if current.inst.is(OpcodeFlags::MUBUF) { 64 } else { 32 };
        let sources =
            [self.raw(current, base, bits), self.raw(current, index, index_bits).viewed(view)];
        let sum = self.temporary(bits.into(), true);
        let (add, dest) =
            (Operation::new(Op::Add, Type::Unsigned(bits)), self.dest(sum, bits, None));
        self.emit(Action::Compute(add), Finish::default(), &sources, &[dest]);
        Source::new(dest.field, Some(index as u16))
    }

    /// The sources and the result of each word's step. `sources` begins with the address.
    pub(super) fn split(
        current: &Current,
        offsets: &[i32],
        sources: &[Source],
        dests: &[Dest],
    ) -> Option<Vec<(Sources, Option<Dest>)>> {
        use OperandName::{Data0, Data1, Vdata};
        let is_data = |source: &&Source| {
            matches!(
                source.operand.and_then(|it| current.name_at(it.into())),
                Some(Vdata | Data0 | Data1)
            )
        };
        let words = |it: &Source| {
            let it = *it;
            (0..it.field.bits / 32).map(move |word| it.part(32 * word, 32))
        };
        let data: Sources = sources[1..].iter().filter(is_data).flat_map(words).collect();
        let step = |(nth, &offset): (usize, &i32)| {
            let own = [sources[0].viewed(View::Displaced(offset))]
                .into_iter()
                .chain(data.get(nth).copied());
            let rest = sources[1..].iter().filter(|it| !is_data(it)).copied();
            (own.chain(rest).collect(), dests.get(nth).copied())
        };
        let fits = [[offsets.len(), 0], [0, offsets.len()]].contains(&[data.len(), dests.len()]);
        (fits && !offsets.is_empty()).then(|| offsets.iter().enumerate().map(step).collect())
    }
}
