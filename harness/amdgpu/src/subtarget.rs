//! A GPU with its features, as `-mtriple`, `-mcpu` and `-mattr` select it.

use crate::instruction_sets::instruction_set_bit;
use crate::processor::FeatureSet;
use crate::{Feature, PhysReg, Release, gpu_in_triple};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Generation {
    Gfx6,
    Gfx7,
    Gfx8,
    Gfx9,
    Gfx10,
    Gfx11,
    Gfx12,
    Gfx13,
}

const GENERATIONS: [(Feature, Generation); 8] = [
    (Feature::named("southern-islands"), Generation::Gfx6),
    (Feature::named("sea-islands"), Generation::Gfx7),
    (Feature::named("volcanic-islands"), Generation::Gfx8),
    (Feature::named("gfx9"), Generation::Gfx9),
    (Feature::named("gfx10"), Generation::Gfx10),
    (Feature::named("gfx11"), Generation::Gfx11),
    (Feature::named("gfx12"), Generation::Gfx12),
    (Feature::named("gfx13"), Generation::Gfx13),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subtarget {
    features: FeatureSet,
    generation: Generation,
    wave32: bool,
    instruction_set: u16,
    release: Release,
    is_guess: bool,
}

impl Subtarget {
    /// [`Subtarget::in_release`] for the default release.
    pub fn new(triple: &str, gpu: &str, features: &str) -> Self {
        Self::in_release(Release::DEFAULT, triple, gpu, features)
    }

    /// Takes the values of llc's three flags; any may be empty. As llc does, it passes over a GPU
    /// or a feature that the release does not know. A release ahead of the tables is taken to know
    /// any `gfx` number, and the nearest GPU stands in for it.
    pub fn in_release(release: Release, triple: &str, gpu: &str, features: &str) -> Self {
        let is_hsa = triple.split('-').any(|part| part.starts_with("amdhsa"));
        let named = if gpu.is_empty() { gpu_in_triple(triple) } else { Some(gpu.to_owned()) };
        let name = named.as_deref().unwrap_or(if is_hsa { "generic-hsa" } else { "generic" });
        let known = release.gpu(name);
        let is_later = known.is_none() && release.is_ahead_of_tables();
        let guess = is_later.then(|| release.nearest_gpu(name)).flatten();
        let own = known.or(guess).map_or(FeatureSet::EMPTY, |gpu| gpu.features);
        let set = with_features(release, own, &features.to_lowercase());

        let named = GENERATIONS.iter().rfind(|(feature, _)| set.contains(feature.0));
        let unnamed = if is_hsa { Generation::Gfx7 } else { Generation::Gfx6 };
        let generation = named.map_or(unnamed, |&(_, generation)| generation);
        let wave32 = !set.contains(Feature::WAVE64.0)
            && (set.contains(Feature::WAVE32.0) || generation >= Generation::Gfx10);
        let instruction_set = instruction_set_bit(like_gpu(generation, &set));
        let is_guess = guess.is_some();
        Self { features: set, generation, wave32, instruction_set, release, is_guess }
    }

    /// Every value that `-mcpu` takes in the default release.
    pub fn gpus() -> impl Iterator<Item = &'static str> {
        Release::DEFAULT.gpus()
    }

    pub fn release(&self) -> Release {
        self.release
    }

    /// Whether the tables lack the GPU, and these are the facts of a like one.
    pub fn is_guess(&self) -> bool {
        self.is_guess
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(feature.0)
    }

    pub fn generation(&self) -> Generation {
        self.generation
    }

    pub fn is_wave32(&self) -> bool {
        self.wave32
    }

    /// Whether 16-bit values live in halves of VGPRs.
    pub fn uses_real_true16(&self) -> bool {
        self.has(Feature::TRUE16) && self.has(Feature::REAL_TRUE16)
    }

    /// The part of `$vcc` that has a bit for each lane.
    pub fn vcc(&self) -> PhysReg {
        if self.wave32 { PhysReg::VCC_LO } else { PhysReg::VCC }
    }

    pub fn exec(&self) -> PhysReg {
        if self.wave32 { PhysReg::EXEC_LO } else { PhysReg::EXEC }
    }

    /// Which column of operand classes applies: the place of a like GPU in the extractor's `Modes`.
    pub(crate) fn class_mode(&self) -> usize {
        match (self.has(Feature::VGPR_ALIGN2), self.has(Feature::MAI_INSTS), self.wave32) {
            (false, _, false) => 0,
            (false, _, true) => 1,
            (true, true, _) => 2,
            (true, false, true) => 3,
            (true, false, false) => 4,
        }
    }

    pub(crate) fn instruction_set(&self) -> u16 {
        self.instruction_set
    }
}

fn with_features(release: Release, mut set: FeatureSet, features: &str) -> FeatureSet {
    // Asking for one wave size withdraws those that go unmentioned. Withdrawing the GPU's own takes
    // its generation along, which implies it.
    if features.contains("+wavefrontsize") {
        for (size, name) in
            [(Feature::WAVE32, "wavefrontsize32"), (Feature::WAVE64, "wavefrontsize64")]
        {
            if !features.contains(name) {
                release.switch_off(&mut set, size);
            }
        }
    }
    for flag in features.split(',') {
        match release.feature(flag.strip_prefix(['+', '-']).unwrap_or(flag)) {
            Some(feature) if flag.starts_with('-') => release.switch_off(&mut set, feature),
            Some(feature) => set = set.union(release.implied_by(feature)),
            None => {}
        }
    }
    set
}

/// The GPU by which the tables know this instruction set.
fn like_gpu(generation: Generation, features: &FeatureSet) -> &'static str {
    let has = |feature: Feature| features.contains(feature.0);
    match generation {
        Generation::Gfx6 | Generation::Gfx7 => "gfx600",
        Generation::Gfx8 if has(Feature::UNPACKED_D16_VMEM) => "gfx803",
        Generation::Gfx8 => "gfx810",
        Generation::Gfx9 if has(Feature::GFX940_INSTS) => "gfx942",
        Generation::Gfx9 if has(Feature::GFX90A_INSTS) => "gfx90a",
        Generation::Gfx9 => "gfx900",
        Generation::Gfx10 => "gfx1030",
        Generation::Gfx11 if has(Feature::GFX11_7_INSTS) => "gfx1170",
        Generation::Gfx11 => "gfx1100",
        Generation::Gfx12 if has(Feature::GFX1250_INSTS) => "gfx1250",
        Generation::Gfx12 => "gfx1200",
        Generation::Gfx13 => "gfx1310",
    }
}
