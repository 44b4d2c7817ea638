//! Where operands live: registers, constants and addresses, each as slots.

use super::Decoder;
use crate::interp::bits::{mix, mix_text};
use crate::interp::program::{Dest, Field, Home, Rest, Role, Slot, slot};
use difftest_amdgpu::{PhysReg, RegClass, RegFile};
use difftest_mir::{Operand, Reg, RegFlags, RegOperand, VReg};

/// Where frame indices point.
const FIXED_OBJECTS: u64 = 0x8_0000;
const STACK_OBJECTS: u64 = 0x10_0000;

/// A stretch of bits of one register.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    holder: Holder,
    /// From the start of the holder.
    offset: u32,
    pub bits: u32,
    pub vector: bool,
    undef: bool,
}

#[derive(Clone, Copy, Debug)]
enum Holder {
    /// Slots in a row: the first, and how many bits they hold.
    Slots(Slot, u32),
    /// The line of all physical registers.
    Physical,
    Null,
}

impl Place {
    pub(super) fn part(self, offset: u32, bits: u32) -> Self {
        Self { offset: self.offset + offset, bits, ..self }
    }

    pub(super) fn is_physical(self) -> bool {
        matches!(self.holder, Holder::Physical)
    }
}

/// The place of a register's first 32 bits on the line of all physical registers.
pub(super) fn unit(reg: PhysReg) -> u32 {
    reg.halves().start / 2
}

fn is_null(reg: PhysReg) -> bool {
    reg.number().is_none() && reg.is_constant() && reg.to_string().starts_with("sgpr_null")
}

/// A hash of the name and the target flags, plus the offset.
fn global_address(text: &str) -> u64 {
    let split = |sign: &str| {
        let (name, offset) = text.rsplit_once(sign)?;
        Some((name, offset.parse::<u64>().ok()?))
    };
    let below = || split(" - ").map(|(name, offset)| (name, offset.wrapping_neg()));
    let (name, offset) = split(" + ").or_else(below).unwrap_or((text, 0));
    (mix_text(name) & !0xfff).wrapping_add(offset)
}

/// The size of a generic type such as `s32`, `p1` or `<2 x s16>`.
fn generic_bits(text: &str) -> Option<u32> {
    if let Some((count, element)) = text.trim_matches(['<', '>']).split_once(" x ") {
        return count.parse::<u32>().ok()?.checked_mul(generic_bits(element)?);
    }
    match text.split_at_checked(1)? {
        ("p", "2" | "3" | "5" | "6") => Some(32),
        ("p", "7") => Some(160),
        ("p", "8") => Some(128),
        ("p", "9") => Some(192),
        ("p", _) => Some(64),
        (_, digits) => digits.parse().ok(),
    }
}

impl Decoder<'_> {
    fn allocate(&mut self, home: Home, count: u32) -> Slot {
        let first = self.program.homes.len();
        self.program.homes.resize(first + count as usize, home);
        first as Slot
    }

    pub(super) fn temporary(&mut self, bits: u32, vector: bool) -> Place {
        let first = self.allocate(Home::Virtual, bits.div_ceil(32));
        Place { holder: Holder::Slots(first, bits), offset: 0, bits, vector, undef: false }
    }

    fn size_and_kind(&self, reg: VReg) -> (u32, bool) {
        let data = &self.function[reg];
        match data.class {
            Some(class) if class.bits() == 1 => (self.program.wave_size.into(), false),
            Some(class) => (class.bits(), is_vector(class)),
            None if data.bank == Some("vcc") => (self.program.wave_size.into(), false),
            None => {
                let bits = data.generic_type.and_then(|text| generic_bits(&self.function[text]));
                (bits.unwrap_or(32).clamp(1, 1024).next_multiple_of(32), data.bank != Some("sgpr"))
            }
        }
    }

    fn virtual_place(&mut self, reg: VReg) -> Place {
        if let Some(place) = self.virtuals[reg.index()] {
            return place;
        }
        let (bits, vector) = self.size_and_kind(reg);
        let place = self.temporary(bits, vector);
        *self.virtuals[reg.index()].insert(place)
    }

    pub(super) fn physical_place(&self, reg: PhysReg) -> Place {
        let holder = if is_null(reg) { Holder::Null } else { Holder::Physical };
        let vector = reg.number().is_some_and(|(file, _)| file != RegFile::Sgpr);
        Place { holder, offset: reg.halves().start * 16, bits: reg.bits(), vector, undef: false }
    }

    pub(super) fn place(&mut self, operand: RegOperand) -> Place {
        let mut place = match operand.reg {
            Reg::Virtual(reg) => self.virtual_place(reg),
            // An implicit `$vcc` is spelled both ways on wave32.
            Reg::Physical(PhysReg::VCC) if operand.is(RegFlags::IMPLICIT) => {
                self.physical_place(self.subtarget.vcc())
            }
            Reg::Physical(reg) => self.physical_place(reg),
            Reg::None => {
                Place { holder: Holder::Null, offset: 0, bits: 32, vector: false, undef: false }
            }
        };
        place.undef = operand.is_use() && operand.is(RegFlags::UNDEF);
        operand.sub.map_or(place, |sub| place.part(sub.offset(), sub.bits()))
    }

    pub(super) fn physical_slot(&mut self, unit: u32) -> Slot {
        if let Some(&known) = self.physicals.get(&unit) {
            return known;
        }
        let slot = self.allocate(Home::Physical(unit), 1);
        self.physicals.insert(unit, slot);
        slot
    }

    /// `None` where the place holds nothing: past the end of a register.
    fn slot_at(&mut self, place: Place, word: u32) -> Option<Slot> {
        let word = place.offset / 32 + word;
        match place.holder {
            Holder::Slots(first, bits) => (word * 32 < bits).then_some(first + word),
            Holder::Physical => Some(self.physical_slot(word)),
            Holder::Null => Some(slot::ZERO),
        }
    }

    /// The first `bits` bits of a place. Words that it does not reach to are undefined.
    pub(super) fn field(&mut self, place: Place, bits: u8) -> Field {
        let shift = (place.offset % 32) as u8;
        let mut slots = [slot::ZERO; 2];
        for word in 0..u32::from(shift + bits).div_ceil(32).min(2) {
            let within = word * 32 < u32::from(shift) + place.bits;
            let slot = if within { self.slot_at(place, word) } else { None };
            slots[word as usize] = slot.unwrap_or(slot::UNDEFINED);
        }
        Field { slots, shift, bits, undef: place.undef }
    }

    /// A write of the first `bits` bits of a place.
    pub(super) fn dest(&mut self, place: Place, bits: u8, operand: Option<u16>) -> Dest {
        let mut field = self.field(place, bits);
        for slot in &mut field.slots {
            if matches!(*slot, slot::ZERO | slot::UNDEFINED) {
                *slot = slot::DISCARD;
            }
        }
        let has_slot_to_itself = matches!(place.holder, Holder::Slots(_, ..32));
        let rest = if has_slot_to_itself || place.bits > bits.into() {
            Rest::Undefined
        } else {
            Rest::Kept
        };
        Dest { field, role: Role::Bits, rest, vector: place.vector, operand }
    }

    pub(super) fn constant(&mut self, value: u64, bits: u8) -> Field {
        let mut word = |word: u32| match self.constants.get(&word) {
            Some(&known) => known,
            None => {
                let slot = self.allocate(Home::Constant(word), 1);
                self.constants.insert(word, slot);
                slot
            }
        };
        let low = word(value as u32);
        let high = if bits > 32 { word((value >> 32) as u32) } else { slot::ZERO };
        Field::new([low, high], bits)
    }

    /// A number for an operand that is not a register: its value, or a fixed address.
    pub(super) fn number(&self, operand: &Operand) -> u64 {
        match *operand {
            Operand::Imm(value) => value as u64,
            // llc numbers fixed objects in reverse each time it reads them, so they go by offset.
            Operand::FrameIndex(index @ ..0) => {
                let offset = self.function.stack_object(index).map_or(index.into(), |it| it.offset);
                FIXED_OBJECTS.wrapping_add_signed(offset)
            }
            Operand::FrameIndex(index) => STACK_OBJECTS + index as u64 * 0x1000,
            Operand::Global(text) => global_address(&self.function[text]),
            Operand::Other(text) => match &self.function[text] {
                // Metadata goes by a number or an address, and neither lasts from one run to the next.
                text if text.starts_with('!') || text.starts_with("<0x") => 0,
                text => mix_text(text),
            },
            Operand::Block(block) => mix(1, block.index() as u64),
            Operand::RegMask(mask) => mix_text(mask.name()),
            Operand::Reg(_) => 0,
        }
    }
}

fn is_vector(class: RegClass) -> bool {
    class.has(RegFile::Vgpr) || class.has(RegFile::Agpr)
}
