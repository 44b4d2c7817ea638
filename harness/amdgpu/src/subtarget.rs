//! A GPU with its features, as `-mtriple`, `-mcpu` and `-mattr` select it.

use crate::packed::BitSet;
use crate::{PhysReg, RegClass};

include!(concat!(env!("OUT_DIR"), "/processors.rs"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Feature(usize);

impl Feature {
    pub const ADD_NO_CARRY_INSTS: Self = Self::named("add-no-carry-insts");
    pub const GFX90A_INSTS: Self = Self::named("gfx90a-insts");
    pub const GFX940_INSTS: Self = Self::named("gfx940-insts");
    pub const GFX11_INSTS: Self = Self::named("gfx11-insts");
    pub const GFX1250_INSTS: Self = Self::named("gfx1250-insts");
    pub const INSTS_16_BIT: Self = Self::named("16-bit-insts");
    pub const INV_2PI_INLINE_IMM: Self = Self::named("inv-2pi-inline-imm");
    pub const LITERALS_64_BIT: Self = Self::named("64-bit-literals");
    pub const MAI_INSTS: Self = Self::named("mai-insts");
    pub const MFMA_INLINE_LITERAL_BUG: Self = Self::named("mfma-inline-literal-bug");
    pub const REAL_TRUE16: Self = Self::named("real-true16");
    pub const TRUE16: Self = Self::named("true16");
    pub const VGPR_ALIGN2: Self = Self::named("vgpr-align2");
    pub const VOP3_LITERAL: Self = Self::named("vop3-literal");
    const UNPACKED_D16_VMEM: Self = Self::named("unpacked-d16-vmem");
    const WAVE32: Self = Self::named("wavefrontsize32");
    const WAVE64: Self = Self::named("wavefrontsize64");

    /// For constants, where a name that LLVM does not know stops the build.
    pub const fn named(name: &str) -> Self {
        Self::from_name(name).expect("LLVM has no such feature")
    }

    pub const fn from_name(name: &str) -> Option<Self> {
        let mut row = 0;
        while row < FEATURES.len() {
            if same_bytes(FEATURES[row].0.as_bytes(), name.as_bytes()) {
                return Some(Self(row));
            }
            row += 1;
        }
        None
    }
}

/// `==`, which constants cannot use.
const fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    match (a, b) {
        ([a, a_rest @ ..], [b, b_rest @ ..]) => *a == *b && same_bytes(a_rest, b_rest),
        _ => a.len() == b.len(),
    }
}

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
}

const GENERATIONS: [(Feature, Generation); 7] = [
    (Feature::named("southern-islands"), Generation::Gfx6),
    (Feature::named("sea-islands"), Generation::Gfx7),
    (Feature::named("volcanic-islands"), Generation::Gfx8),
    (Feature::named("gfx9"), Generation::Gfx9),
    (Feature::named("gfx10"), Generation::Gfx10),
    (Feature::named("gfx11"), Generation::Gfx11),
    (Feature::named("gfx12"), Generation::Gfx12),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subtarget {
    features: FeatureSet,
    generation: Generation,
    wave32: bool,
}

impl Subtarget {
    /// Takes the values of llc's three flags; any may be empty. As llc does, it passes over a GPU
    /// or a feature that it does not know.
    pub fn new(triple: &str, gpu: &str, features: &str) -> Self {
        let is_hsa = triple.split('-').any(|part| part.starts_with("amdhsa"));
        let default_gpu = if is_hsa { "generic-hsa" } else { "generic" };
        let gpu = if gpu.is_empty() { default_gpu } else { gpu };
        let mut set = GPUS.iter().find(|row| row.0 == gpu).map_or(BitSet::EMPTY, |row| row.1);

        // Asking for one wave size withdraws the GPU's own.
        let features = features.to_lowercase();
        if features.contains("+wavefrontsize") {
            for size in [Feature::WAVE32, Feature::WAVE64] {
                switch_off(&mut set, size);
            }
        }
        for flag in features.split(',') {
            match Feature::from_name(flag.strip_prefix(['+', '-']).unwrap_or(flag)) {
                Some(feature) if flag.starts_with('-') => switch_off(&mut set, feature),
                Some(feature) => set = set.union(&FEATURES[feature.0].1),
                None => {}
            }
        }

        let named = GENERATIONS.iter().rfind(|(feature, _)| set.contains(feature.0));
        let unnamed = if is_hsa { Generation::Gfx7 } else { Generation::Gfx6 };
        let generation = named.map_or(unnamed, |&(_, generation)| generation);
        let wave32 = !set.contains(Feature::WAVE64.0)
            && (set.contains(Feature::WAVE32.0) || generation >= Generation::Gfx10);
        Self { features: set, generation, wave32 }
    }

    /// Every value that `-mcpu` takes.
    pub fn gpus() -> impl Iterator<Item = &'static str> {
        GPUS.iter().map(|row| row.0)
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

    /// The class of a value with a bit for each lane.
    pub fn lane_mask_class(&self) -> RegClass {
        if self.wave32 { RegClass::SREG_32 } else { RegClass::SREG_64 }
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

    /// Which instruction set applies: the place of a like GPU in the extractor's `Encodings`.
    pub(crate) fn encoding(&self) -> usize {
        match self.generation {
            Generation::Gfx6 | Generation::Gfx7 => 0,
            Generation::Gfx8 if self.has(Feature::UNPACKED_D16_VMEM) => 1,
            Generation::Gfx8 => 2,
            Generation::Gfx9 if self.has(Feature::GFX940_INSTS) => 5,
            Generation::Gfx9 if self.has(Feature::GFX90A_INSTS) => 4,
            Generation::Gfx9 => 3,
            Generation::Gfx10 => 6,
            Generation::Gfx11 => 7,
            Generation::Gfx12 if self.has(Feature::GFX1250_INSTS) => 9,
            Generation::Gfx12 => 8,
        }
    }
}

/// Removes a feature and all that imply it.
fn switch_off(set: &mut FeatureSet, feature: Feature) {
    for (row, (_, implied)) in FEATURES.iter().enumerate() {
        if implied.contains(feature.0) {
            set.remove(row);
        }
    }
}
