//! An image load as one load for each channel. Two that are merged are then the same steps as before.

use super::{Current, Decoder, Sources};
use crate::interp::bits::{mix_all, mix_text};
use crate::interp::program::{Dest, Field, Rest, Source, View};
use difftest_amdgpu::Feature;
use difftest_mir::Operand;

const UNPACKED_D16_VMEM: Feature = Feature::named("unpacked-d16-vmem");

/// The position and the value of `dmask`, if each of its bits stands for one channel of the result.
fn channel_mask(current: &Current) -> Option<(usize, u64)> {
    let (name, operands) = (current.inst.opcode.name(), current.inst.explicit_operands());
    let has_channels = (name.starts_with("IMAGE_LOAD") || name.starts_with("IMAGE_SAMPLE"))
        && !["PCK", "D16", "nortn"].iter().any(|it| name.contains(it));
    let position = operands.iter().position(|it| matches!(it, Operand::Imm(_)))?;
    let mask = operands[position].as_imm().filter(|it| has_channels && (1..16).contains(it))?;
    Some((position, mask as u64))
}

/// The same for every number of channels, which is the first `Vn` of the name.
fn key(name: &'static str) -> u64 {
    let is_count = |word: &str| word.strip_prefix('V').is_some_and(|it| it.parse::<u8>().is_ok());
    let count = name.split('_').position(is_count);
    mix_all(name.split('_').enumerate().filter(|it| Some(it.0) != count).map(|it| mix_text(it.1)))
}

impl Decoder<'_> {
    /// The key of the steps, and the sources and the result of each.
    pub(super) fn channels(
        &mut self,
        current: &Current,
        sources: &[Source],
        words: &[Dest],
    ) -> Option<(u64, Vec<(Sources, Dest)>)> {
        let (position, mask) = channel_mask(current)?;
        let nth = sources.iter().position(|it| it.operand == Some(position as u16))?;
        // A physical result may overlap the address, which the next channel has yet to read.
        current.inst.result()?.reg.as_virtual()?;
        // `d16` comes last, and puts two channels in a word (RDNA 2 manual, 8.2.1).
        let is_packed = current.inst.explicit_operands().last()?.as_imm()? != 0
            && !self.subtarget.has(UNPACKED_D16_VMEM);
        let halves = |word: &Dest| {
            [0, 16].map(|shift| Dest {
                field: Field { shift, bits: 16, ..word.field },
                rest: Rest::Kept,
                ..*word
            })
        };
        let dests: Vec<Dest> =
            if is_packed { words.iter().flat_map(halves).collect() } else { words.into() };
        // What follows the channels, such as the status of `tfe`, may depend on all of them.
        let channels = (0..4).map(|it| 1 << it).filter(|it| mask & it != 0);
        let parts = channels.chain((1..).map(|it| it << 4 | mask));
        let step = |(part, dest): (u64, Dest)| {
            let mut sources = Sources::from_slice(sources);
            sources[nth] =
                Source::new(self.constant(part, 32), Some(position as u16)).viewed(View::Setting);
            (sources, dest)
        };
        Some((key(current.inst.opcode.name()), parts.zip(dests).map(step).collect()))
    }
}
