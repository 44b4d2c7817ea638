//! Which lane a DPP instruction reads its first source from (Vega manual, 13.3.9).

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dpp {
    pub control: u16,
    pub row_mask: u8,
    pub bank_mask: u8,
    /// Whether a lane with nothing to read takes 0. Otherwise it is not written.
    pub reads_zero: bool,
    pub reads_inactive: bool,
}

impl Dpp {
    pub(crate) fn is_known(self) -> bool {
        let is_shift = matches!(self.control, 0x101..=0x12f) && self.control & 15 != 0;
        is_shift
            || matches!(self.control, 0..=0xff | 0x130 | 0x134 | 0x138 | 0x13c)
            || matches!(self.control, 0x140..=0x143 | 0x150..=0x16f)
    }

    pub(crate) fn is_enabled(self, lane: u32) -> bool {
        self.row_mask >> (lane / 16) & self.bank_mask >> (lane / 4 % 4) & 1 != 0
    }

    pub(crate) fn writes_every_lane(self, wave_size: u8) -> bool {
        self.reads_zero && (0..wave_size).all(|lane| self.is_enabled(lane.into()))
    }

    /// None if it is beyond the row or the wave.
    pub(crate) fn source(self, lane: u32) -> Option<u32> {
        let (row, column, count) = (lane & !15, lane & 15, u32::from(self.control & 15));
        match self.control {
            0..=0xff => Some(lane & !3 | u32::from(self.control) >> (2 * (lane & 3)) & 3),
            0x101..=0x10f => (column + count < 16).then_some(lane + count),
            0x111..=0x11f => (column >= count).then(|| lane - count),
            0x121..=0x12f => Some(row | (column + 16 - count) & 15),
            0x130 => (lane < 63).then_some(lane + 1),
            0x134 => Some((lane + 1) % 64),
            0x138 => lane.checked_sub(1),
            0x13c => Some((lane + 63) % 64),
            0x140 => Some(lane ^ 15),
            0x141 => Some(lane ^ 7),
            0x142 => row.checked_sub(1),
            0x143 => (lane >= 32).then_some(31),
            0x150..=0x15f => Some(row | count),
            _ => Some(lane ^ count),
        }
    }

    pub(crate) fn code(self) -> u64 {
        let flags = u8::from(self.reads_zero) << 1 | u8::from(self.reads_inactive);
        let masks = u32::from_le_bytes([self.row_mask, self.bank_mask, flags, 0]);
        u64::from(self.control) << 32 | u64::from(masks)
    }
}
