//! IR types, by the names that they have in an intrinsic's name, and their constants.

use crate::random::Random;

/// Each side of the inline range, of 16 and 24 bits, and the bits of inline floats.
const INTEGERS: [i64; 30] = [
    0,
    0,
    1,
    -1,
    2,
    16,
    63,
    64,
    65,
    -16,
    -17,
    255,
    256,
    1000,
    0x3c00,
    0x3f80,
    0x7fff,
    0x8000,
    0xffff,
    0x1_0000,
    0x40_0040,
    0xff_ffff,
    0x3e22_f983,
    0x3f80_0000,
    0x7fff_ffff,
    -0x8000_0000,
    0xffff_ffff,
    0x1_0000_0000,
    0x3ff0 << 48,
    i64::MIN,
];
/// 0.5, 1, 2, 4, 1/2π, 1000 and infinity.
const HALVES: [u64; 7] = [0x3800, 0x3c00, 0x4000, 0x4400, 0x3118, 0x63d0, 0x7c00];
const BFLOATS: [u64; 7] = [0x3f00, 0x3f80, 0x4000, 0x4080, 0x3e22, 0x447a, 0x7f80];
const FLOATS: [u64; 7] =
    [0x3f00_0000, 0x3f80_0000, 0x4000_0000, 0x4080_0000, 0x3e22_f983, 0x447a_0000, 0x7f80_0000];
const DOUBLES: [u64; 7] = [
    0x3fe0 << 48,
    0x3ff0 << 48,
    0x4000 << 48,
    0x4010 << 48,
    0x3fc4_5f30_6dc9_c882,
    0x40_8f40 << 40,
    0x7ff0 << 48,
];

/// Such as `i32` or `v2f16`.
#[derive(Clone, Copy)]
pub(super) struct Type<'a> {
    lanes: u32,
    element: &'a str,
}

impl<'a> Type<'a> {
    pub(super) fn named(name: &'a str) -> Self {
        let Some(rest) = name.strip_prefix('v') else { return Type { lanes: 1, element: name } };
        let element = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        Type { lanes: rest[..rest.len() - element.len()].parse().unwrap_or(1), element }
    }

    pub(super) fn bytes(self) -> u32 {
        self.lanes * self.element_bits().div_ceil(8)
    }

    fn element_bits(self) -> u32 {
        self.element.trim_start_matches(char::is_alphabetic).parse().unwrap_or(0)
    }

    /// The same number in every lane.
    pub(super) fn splat(self, number: &str) -> String {
        self.of_lanes(|| number.to_owned())
    }

    /// One at an edge of the inline range, most often the same in every lane.
    pub(super) fn constant(self, random: &mut Random) -> String {
        match random.percent(55) {
            true => self.splat(&self.number(random)),
            false => self.of_lanes(|| self.number(random)),
        }
    }

    fn of_lanes(self, mut number: impl FnMut() -> String) -> String {
        if self.lanes == 1 {
            return number();
        }
        let lane = |_| format!("{} {}", Type { lanes: 1, ..self }, number());
        format!("<{}>", (0..self.lanes).map(lane).collect::<Vec<_>>().join(", "))
    }

    fn number(self, random: &mut Random) -> String {
        let bits = self.element_bits();
        let mut float = |edges: [u64; 7]| {
            let magnitude = match random.below(10) {
                0 | 1 => 0,
                // An inline integer, which is a denormal.
                2 => random.one_of([1, 64, 65]),
                3 => random.one_of(edges) - 1,
                _ => random.one_of(edges),
            };
            magnitude | u64::from(random.percent(30)) << (bits - 1)
        };
        match self.element {
            "f16" => format!("0xH{:04X}", float(HALVES)),
            "bf16" => format!("0xR{:04X}", float(BFLOATS)),
            "f32" => {
                format!("0x{:016X}", f64::from(f32::from_bits(float(FLOATS) as u32)).to_bits())
            }
            "f64" => format!("0x{:016X}", float(DOUBLES)),
            _ => (random.one_of(INTEGERS) << (64 - bits) >> (64 - bits)).to_string(),
        }
    }
}

impl std::fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.element {
            _ if self.lanes > 1 => write!(f, "<{} x {}>", self.lanes, Type { lanes: 1, ..*self }),
            "f16" => f.write_str("half"),
            "bf16" => f.write_str("bfloat"),
            "f32" => f.write_str("float"),
            "f64" => f.write_str("double"),
            element => match element.strip_prefix('p') {
                Some(space) => write!(f, "ptr addrspace({space})"),
                None => f.write_str(element),
            },
        }
    }
}
