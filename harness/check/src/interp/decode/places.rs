//! Where operands live: registers, constants and addresses, each as slots.

use super::Decoder;
use crate::interp::bits::{mix, mix_text};
use crate::interp::program::{Address, Dest, Field, Home, Rest, Role, Slot, Source, slot};
use difftest_amdgpu::{PhysReg, RegClass, RegFile};
use difftest_mir::{Function, Operand, Reg, RegFlags, RegOperand, StackObject, VReg};
use smallvec::SmallVec;

/// The page of the block of local objects, far above those of single objects.
const LOCAL_BLOCK: u32 = 1 << 28;

/// A stretch of bits of one register.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    holder: Holder,
    /// From the start of the holder.
    offset: u32,
    pub bits: u32,
    pub vector: bool,
    /// A `vreg_1`.
    pub is_condition: bool,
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

/// The operand's register, if it is a physical SGPR, VGPR or AGPR.
pub(super) fn numbered(operand: RegOperand) -> Option<PhysReg> {
    operand.reg.as_physical().filter(|reg| reg.number().is_some())
}

fn is_null(reg: PhysReg) -> bool {
    reg.number().is_none() && reg.is_constant() && reg.to_string().starts_with("sgpr_null")
}

/// finalize-isel replaces these. The two pointers go where the calling convention has them.
pub(super) fn placeholders(
    before: &Function,
    after: &Function,
) -> SmallVec<[(PhysReg, PhysReg); 3]> {
    let resource = (before.properties.scratch_resource, after.properties.scratch_resource);
    let pointer =
        |reg: PhysReg, number: u32| Some((reg, PhysReg::numbered(RegFile::Sgpr, number, 1)?));
    let pointers = [pointer(PhysReg::SP_REG, 32), pointer(PhysReg::FP_REG, 33)];
    let is_chosen = resource.0 == PhysReg::PRIVATE_RSRC_REG && resource.1 != resource.0;
    pointers.into_iter().flatten().chain(is_chosen.then_some(resource)).collect()
}

/// A hash of the name and the target flags, and the offset.
fn global_and_offset(text: &str) -> (u64, u64) {
    let split = |sign: &str| {
        let (name, offset) = text.rsplit_once(sign)?;
        Some((name, offset.parse::<u64>().ok()?))
    };
    let below = || split(" - ").map(|(name, offset)| (name, offset.wrapping_neg()));
    let (name, offset) = split(" + ").or_else(below).unwrap_or((text, 0));
    (mix_text(name), offset)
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
        Place {
            holder: Holder::Slots(first, bits),
            offset: 0,
            bits,
            vector,
            is_condition: false,
            undef: false,
        }
    }

    pub(super) fn temporary_flag(&mut self) -> Dest {
        let place = self.temporary(32, false);
        Dest { role: Role::Flag, ..self.dest(place, 32, None) }
    }

    pub(super) fn temporary_like(&mut self, place: Place) -> Place {
        Place { is_condition: place.is_condition, ..self.temporary(place.bits, place.vector) }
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
        let is_condition = self.function[reg].class.is_some_and(|it| it.name() == "vreg_1");
        let place = Place { is_condition, ..self.temporary(bits, vector) };
        *self.virtuals[reg.index()].insert(place)
    }

    pub(super) fn physical_place(&self, reg: PhysReg) -> Place {
        let reg = self.shared.placeholders.iter().find(|it| it.0 == reg).map_or(reg, |it| it.1);
        let holder = if is_null(reg) { Holder::Null } else { Holder::Physical };
        let vector = reg.number().is_some_and(|(file, _)| file != RegFile::Sgpr);
        Place {
            holder,
            offset: reg.halves().start * 16,
            bits: reg.bits(),
            vector,
            is_condition: false,
            undef: false,
        }
    }

    pub(super) fn place(&mut self, operand: RegOperand) -> Place {
        let mut place = match operand.reg {
            Reg::Virtual(reg) => self.virtual_place(reg),
            // An implicit `$vcc` is spelled both ways on wave32.
            Reg::Physical(PhysReg::VCC) if operand.is(RegFlags::IMPLICIT) => {
                self.physical_place(self.subtarget.vcc())
            }
            Reg::Physical(reg) => self.physical_place(reg),
            Reg::None => Place {
                holder: Holder::Null,
                offset: 0,
                bits: 32,
                vector: false,
                is_condition: false,
                undef: false,
            },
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
        let role = if place.is_condition { Role::LaneBits } else { Role::Bits };
        Dest { field, role, rest, vector: place.vector, operand }
    }

    fn fixed(&mut self, home: Home) -> Slot {
        if let Some(&known) = self.constants.get(&home) {
            return known;
        }
        let slot = self.allocate(home, 1);
        self.constants.insert(home, slot);
        slot
    }

    pub(super) fn constant(&mut self, value: u64, bits: u8) -> Field {
        let low = self.fixed(Home::Constant(value as u32));
        let high = if bits > 32 { (value >> 32) as u32 } else { 0 };
        Field::new([low, self.fixed(Home::Constant(high))], bits)
    }

    /// A constant that is no operand.
    pub(super) fn literal(&mut self, value: u64, bits: u8) -> Source {
        Source::new(self.constant(value, bits), None)
    }

    pub(super) fn either(&mut self, first: u32, second: u32) -> Slot {
        self.fixed(Home::Either(first, second))
    }

    /// An operand that is neither a register nor an immediate.
    pub(super) fn symbol(&mut self, operand: &Operand, bits: u8) -> Field {
        let number = self.number(operand);
        let (address, high) = match *operand {
            Operand::FrameIndex(..0) => (Address::Argument(number as u32), 0),
            Operand::FrameIndex(index) => (self.stack_address(index), 0),
            Operand::Global(text) => {
                let key = global_and_offset(&self.function[text]).0;
                (Address::Global { key, aligned: number as u32 }, (number >> 32) as u32)
            }
            _ => return self.constant(number, bits),
        };
        Field::new([self.fixed(Home::Address(address)), self.fixed(Home::Constant(high))], bits)
    }

    fn stack_address(&self, index: i32) -> Address {
        let (frames, output) = (&self.shared.frames, self.shared.output);
        let is_changed = frames.merged.is_some() || frames.block_alignment.is_some();
        let merged = frames.merged.as_ref().filter(|_| !std::ptr::eq(self.function, output));
        let index = merged.and_then(|it| it.get(&index).copied()).unwrap_or(index);
        let object = if is_changed { output } else { self.function }.stack_object(index);
        let (index, base, alignment, offset) =
            match frames.block_alignment.zip(object.and_then(|it| it.local_offset)) {
                Some((alignment, offset)) => (-1, LOCAL_BLOCK, alignment, offset as u32),
                None => (index, self.stack_base(index), object.map_or(1, |it| it.alignment), 0),
            };
        Address::Stack {
            index,
            base,
            alignment: alignment.clamp(1, 1 << 20).next_power_of_two() as u32,
            offset,
        }
    }

    /// Each object has room to be put anywhere in a page, after a page for the arguments.
    fn stack_base(&self, index: i32) -> u32 {
        let bases = self.stack_bases.get_or_init(|| {
            let function = if self.shared.frames.merged.is_some() {
                self.shared.output
            } else {
                self.function
            };
            let objects = (0..).map_while(|index| function.stack_object(index));
            let place = |next: &mut u32, it: StackObject| {
                let room = it.size.wrapping_add(it.alignment + 0x1000) as u32;
                Some(std::mem::replace(next, next.wrapping_add(room)))
            };
            objects.scan(0x1000, place).collect()
        });
        bases.get(index as usize).copied().unwrap_or_default()
    }

    /// A number that tells an operand from others.
    pub(super) fn number(&self, operand: &Operand) -> u64 {
        match *operand {
            Operand::Imm(value) => value as u64,
            // llc numbers fixed objects in reverse each time it reads them, so they go by offset.
            Operand::FrameIndex(index @ ..0) => {
                self.function.stack_object(index).map_or(index.into(), |it| it.offset) as u64
            }
            Operand::FrameIndex(index) => mix(2, index as u64),
            Operand::Global(text) => {
                let (key, offset) = global_and_offset(&self.function[text]);
                (key & !0xfff).wrapping_add(offset)
            }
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
