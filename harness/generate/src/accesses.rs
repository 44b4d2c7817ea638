//! Runs of memory accesses from one address, as a structure or an unrolled loop gives.

use crate::builder::{Builder, Place, Want, write};
use crate::family::Family;
use crate::operation::Order;
use difftest_amdgpu::OperandName::{Data0, Offset, Vdata};
use difftest_amdgpu::{Feature, Generation, InstrDesc, OpcodeFlags, RegFile};
use difftest_mir::{Annotations, Inst, Operand};

const IMAGE_INSTS: Feature = Feature::named("image-insts");
/// The words of a name that say how much it moves.
const WIDTHS: [&str; 5] = ["DWORD", "DWORDX2", "DWORDX4", "B32", "B64"];
/// Every GPU has room for these in the offset field, once a scalar one of GFX6 or GFX7 is in words.
const MOST_OFFSET: i64 = 1020;

/// The position of what it loads or stores.
fn data_position(desc: InstrDesc) -> Option<usize> {
    if desc.def_count() > 0 { Some(0) } else { desc.position(Vdata).or(desc.position(Data0)) }
}

/// The name without its width, unless it is an atomic or a pair, or moves less than a word.
fn kind(desc: InstrDesc) -> Option<impl Iterator<Item = &'static str>> {
    let words = desc.name().split('_');
    let is_plain = words.clone().any(|it| WIDTHS.contains(&it))
        && !words.clone().any(|it| matches!(it, "ATOMIC" | "READ2" | "WRITE2"));
    is_plain.then(|| words.filter(|it| !WIDTHS.contains(it)))
}

fn address_space(desc: InstrDesc) -> &'static str {
    match desc.name().split('_').next() {
        Some("FLAT") => "",
        Some("GLOBAL") => ", addrspace 1",
        Some("DS") => ", addrspace 3",
        Some("S") => ", addrspace 4",
        Some("SCRATCH") => ", addrspace 5",
        _ => ", addrspace 8",
    }
}

impl Builder<'_> {
    pub(crate) fn neighbouring_accesses(&mut self, at: Place) -> Option<()> {
        let family = self.random.one_of([Family::Load, Family::Load, Family::Store]);
        let all = self.gpu.catalogue.all(family);
        let unit = self.random.one_of(["S_", "DS_", "GLOBAL_", "BUFFER_", "FLAT_", "SCRATCH_"]);
        let has_offsets = unit != "FLAT_" || self.gpu.subtarget.generation() >= Generation::Gfx9;
        let of_unit = all.iter().copied().filter(|&it| it.name().starts_with(unit) && has_offsets);
        let first = self.random.pick(&Vec::from_iter(of_unit.filter(|&it| kind(it).is_some())))?;
        let is_alike = |it: &InstrDesc| kind(*it).zip(kind(first)).is_some_and(|(a, b)| a.eq(b));
        let widths: Vec<InstrDesc> = all.iter().copied().filter(is_alike).collect();

        let mut accesses = vec![self.operation(Order::new(first, family, at, 1))?];
        for _ in 0..self.random.one_of([1, 1, 2, 3]) {
            if self.random.percent(25) && !self.is_full() {
                self.effect(at);
            }
            let other = self.random.pick(&widths).filter(|_| self.random.percent(30));
            accesses.extend(self.access_like(accesses[0], other.unwrap_or(first), at));
        }
        self.random.shuffle(&mut accesses);
        let mut offset = self.random.one_of([0, 0, 4, 8, 12, 16, 256, 1000]);
        for access in accesses {
            let bytes = self.place_access(access, offset.min(MOST_OFFSET))?;
            offset += self.random.one_of([bytes, bytes, bytes, bytes, 0, 4, 256]);
        }
        Some(())
    }

    /// Loads or stores of one texel, each of other channels.
    pub(crate) fn image_accesses(&mut self, at: Place) -> Option<()> {
        let subtarget = &self.gpu.subtarget;
        let encoding = match subtarget.generation() {
            // There each address has to be a part of an aligned pair.
            _ if subtarget.has(Feature::GFX90A_INSTS) => return None,
            Generation::Gfx10 => "_gfx10",
            Generation::Gfx11 => "_gfx11",
            Generation::Gfx12 => "_gfx12",
            Generation::Gfx13 => "_gfx13",
            _ => "",
        };
        let verb = self.random.one_of(["LOAD", "LOAD", "STORE"]);
        let opcode = subtarget.release().opcode(&format!("IMAGE_{verb}_V1_V1{encoding}"));
        let desc = self.func.desc(opcode.filter(|_| subtarget.has(IMAGE_INSTS))?);
        let channel_mask = desc.operands().iter().position(|it| it.class(subtarget).is_none())?;
        let first = self.operation(Order::new(desc, Family::Load, at, 1))?;
        let others = (0..self.random.below(3)).filter_map(|_| self.access_like(first, desc, at));
        for access in others.chain([first]).collect::<Vec<_>>() {
            let channel = Operand::Imm(1 << self.random.below(4));
            self.func.set_operand(access.slot(channel_mask), channel);
            self.describe_access(access, 4, 4);
        }
        Some(())
    }

    /// Another access with the address of `model`.
    fn access_like(&mut self, model: Inst, desc: InstrDesc, at: Place) -> Option<Inst> {
        let (position, mut operands) =
            (data_position(desc)?, self.func[model].explicit_operands().to_vec());
        // Other code may have written a physical register since.
        let is_physical =
            |it: &Operand| it.as_reg().is_some_and(|it| it.reg.as_physical().is_some());
        let class = desc.operands()[position].class(&self.gpu.subtarget)?;
        let class = self.gpu.classes.within(class, class.file().unwrap_or(RegFile::Vgpr))?;
        if operands.iter().any(is_physical) || desc.implicit_uses().len() > 1 {
            return None;
        }
        operands[position] = match desc.def_count() {
            0 => self.value(Want { depth: 1, ..self.want(class, at) }).into(),
            _ => write(self.new_register(class)),
        };
        Some(self.emit(at, *desc, operands))
    }

    /// Puts it so many bytes from an address that is aligned to 16. Returns its size.
    fn place_access(&mut self, access: Inst, offset: i64) -> Option<i64> {
        let desc = self.func[access].desc();
        let class = desc.operands()[data_position(desc)?].class(&self.gpu.subtarget)?;
        let counts_words =
            desc.is(OpcodeFlags::SMRD) && self.gpu.subtarget.generation() < Generation::Gfx8;
        let field = Operand::Imm(if counts_words { offset / 4 } else { offset });
        self.func.set_operand(self.func.slot(access, Offset)?, field);
        self.describe_access(access, class.bits() / 8, 1 << (offset | 16).trailing_zeros());
        Some(i64::from(class.bits() / 8))
    }

    /// Without a memory operand, every pass takes an access for a volatile one.
    fn describe_access(&mut self, access: Inst, bytes: u32, alignment: u32) {
        let desc = self.func[access].desc();
        let verb = match desc.def_count() {
            0 => "store",
            _ if desc.is(OpcodeFlags::SMRD) => "dereferenceable invariant load",
            _ => "load",
        };
        let alignment = if alignment == bytes { "".into() } else { format!(", align {alignment}") };
        let text = format!("({verb} (s{}){alignment}{})", bytes * 8, address_space(desc));
        let mut annotations = Annotations::default();
        annotations.memory = Some(self.func.intern(&text));
        self.func.set_annotations(access, annotations);
    }
}
