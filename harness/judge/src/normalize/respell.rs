//! The hashes that a function has as the default release spells it.
//!
//! A stored hash is of one release's text. With these, a later release's text is known for the same.

use difftest_amdgpu::{Release, Subtarget};
use difftest_llc::dialect::{
    NO_SIGNED_ZEROS, with_exact_floats, with_numbered_waits, with_plain_scalars,
};
use difftest_llc::in_numbers_of;
use difftest_results::{Respelled, Side, Text, Texts, hash};

use super::Normalizer;

/// From release 23 on every function has this, where it had 1.
const LEAST_ALIGNMENT: &str = "\nalignment:       4\n";
/// The field that came after [`NO_SIGNED_ZEROS`].
const NEXT_FIELD: &str = "\n  memoryBound:";

impl Normalizer {
    /// `gpu` is that of the input, if it could be read.
    pub(crate) fn respelled(
        &self,
        texts: &Texts,
        gpu: Option<Subtarget>,
        left_out: &[String],
    ) -> Respelled {
        let lost_field = left_out.iter().any(|it| it == NO_SIGNED_ZEROS);
        let hashes = |side| Some(self.hashes(texts.of(side)?, gpu?, lost_field));
        let input = hashes(Side::Input);
        let llc = if texts.is_unchanged(Side::Llc) { input.clone() } else { hashes(Side::Llc) };
        Respelled { input: input.unwrap_or_default(), llc: llc.unwrap_or_default() }
    }

    /// `lost_field` says that the case asked for [`NO_SIGNED_ZEROS`], which the release lacks.
    fn hashes(&self, text: &Text, gpu: Subtarget, lost_field: bool) -> Vec<String> {
        // A release that prints the old spellings may still have been given the new alignment.
        if gpu.release().tables() == Release::DEFAULT && !text.raw.contains(LEAST_ALIGNMENT) {
            return Vec::new();
        }
        let plain = in_numbers_of(Release::DEFAULT, &text.raw);
        let plain = with_numbered_waits(&plain, || gpu);
        let plain = with_plain_scalars(&plain);
        let plain = with_exact_floats(&plain).replacen(LEAST_ALIGNMENT, "\n", 1);
        let with_field = lost_field.then(|| {
            plain.replacen(NEXT_FIELD, &format!("\n  {NO_SIGNED_ZEROS}: true{NEXT_FIELD}"), 1)
        });
        let spellings = [plain].into_iter().chain(with_field).filter(|it| *it != text.raw);
        spellings.map(|it| hash(self.normalize(&it).as_bytes())).collect()
    }
}
