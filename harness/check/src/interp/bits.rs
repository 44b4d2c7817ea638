//! Bit fields, and the hash that gives seeded values and fingerprints.

/// The low `count` bits set, for a count from 1 to 64.
pub(crate) const fn low_bits(count: u8) -> u64 {
    u64::MAX >> (64 - count)
}

pub(crate) const fn sign_extend(value: u64, bits: u8) -> i64 {
    ((value << (64 - bits)) as i64) >> (64 - bits)
}

/// Fixed here, not taken from a library: a seed must give the same verdict in every build.
pub(crate) const fn mix(state: u64, value: u64) -> u64 {
    let word =
        (state.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ value).wrapping_add(0x2545_f491_4f6c_dd1d);
    let product = (word ^ word >> 32) as u128 * 0xd6e8_feb8_6659_fd93;
    (product >> 64) as u64 ^ product as u64
}

pub(crate) fn mix_all(values: impl IntoIterator<Item = u64>) -> u64 {
    values.into_iter().fold(0, mix)
}

pub(crate) fn mix_text(text: &str) -> u64 {
    mix_all(text.bytes().map(u64::from))
}
