//! A counterexample, as callers get it.

use crate::interp::bits::low_bits;
use crate::interp::float::Format;
use difftest_mir::Inst;
use std::fmt;

/// A state on which the output behaves unlike the input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counterexample {
    /// The values that matter, the smallest found. Any other may be anything.
    pub inputs: Vec<Input>,
    /// The lane that goes wrong, unless the value is a scalar.
    pub lane: Option<u32>,
    /// Where in the output a value first goes wrong.
    pub wrong: Site,
    pub expected: Value,
    pub actual: Value,
    /// What else a reader needs: where it shows, the active lanes, the path.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Input {
    /// Such as `$vgpr0`, `$vgpr0 in lane 1` or `%5 (from GLOBAL_LOAD_DWORD)`.
    pub name: String,
    pub value: Value,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Site {
    pub inst: Inst,
    /// The instruction, as printed.
    pub text: String,
    /// Which of its values, such as `%2` or `src1`.
    pub what: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    bits: u64,
    width: u8,
    format: Option<Format>,
}

impl Value {
    pub(super) fn new(bits: u64, width: u8, format: Option<Format>) -> Self {
        let bits = bits & low_bits(width);
        let format = format.filter(|it| it.bits() <= width && bits <= low_bits(it.bits()));
        Self { bits, width, format }
    }

    pub fn bits(&self) -> u64 {
        self.bits
    }

    /// With all its digits, as in `0x00003c00`.
    pub fn hex(&self) -> String {
        format!("0x{:0digits$x}", self.bits, digits = usize::from(self.width.div_ceil(4)))
    }

    /// The number that it stands for, if it is a float.
    pub fn float(&self) -> Option<String> {
        self.format.map(|format| match format {
            Format::F64 => format!("{:?}", format.decode(self.bits)),
            _ => format!("{:?}", format.decode(self.bits) as f32),
        })
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.hex())?;
        self.float().map_or(Ok(()), |float| write!(f, " ({float})"))
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inputs.iter().try_for_each(|input| writeln!(f, "{} = {}", input.name, input.value))?;
        writeln!(f, "{}", self.wrong.text)?;
        let lane = self.lane.map(|lane| format!(" in lane {lane}")).unwrap_or_default();
        write!(f, "{}{lane} is {}, not {}", self.wrong.what, self.actual, self.expected)?;
        self.notes.iter().try_for_each(|note| write!(f, "\n{note}"))
    }
}
