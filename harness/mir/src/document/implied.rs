//! What llc puts in `machineFunctionInfo` where the document is silent. It follows from the GPU,
//! the calling convention and the IR attributes.

use std::ops::RangeInclusive;

use difftest_amdgpu::{Change, Feature, Generation, Subtarget};

use super::occupancy::ComputeUnit;
use super::record::{Record, Value};
use super::schema::ARGUMENT;
use crate::ir::Attributes;

const MAX_GROUP_SIZE: u32 = 1024;
const CU_MODE: Feature = Feature::named("cumode");
const GFX10_3_INSTS: Feature = Feature::named("gfx10-3-insts");
const FLAT_SCRATCH: [Feature; 2] =
    [Feature::named("enable-flat-scratch"), Feature::named("flat-scratch-insts")];
const ARCHITECTED_FLAT_SCRATCH: Feature = Feature::named("architected-flat-scratch");
const LDS_SIZES: [(Feature, u32); 3] = [
    (Feature::named("addressablelocalmemorysize65536"), 65536),
    (Feature::named("addressablelocalmemorysize163840"), 163840),
    (Feature::named("addressablelocalmemorysize327680"), 327680),
];

/// Where a callable function finds its hidden arguments, and the bits of the register that it uses.
const CALLABLE_ARGUMENTS: [(&str, &str, Option<u32>); 12] = [
    ("privateSegmentBuffer", "$sgpr0_sgpr1_sgpr2_sgpr3", None),
    ("dispatchPtr", "$sgpr4_sgpr5", None),
    ("queuePtr", "$sgpr6_sgpr7", None),
    ("implicitArgPtr", "$sgpr8_sgpr9", None),
    ("dispatchID", "$sgpr10_sgpr11", None),
    ("workGroupIDX", "$sgpr12", None),
    ("workGroupIDY", "$sgpr13", None),
    ("workGroupIDZ", "$sgpr14", None),
    ("LDSKernelId", "$sgpr15", None),
    ("workItemIDX", "$vgpr31", Some(0x3ff)),
    ("workItemIDY", "$vgpr31", Some(0x3ff << 10)),
    ("workItemIDZ", "$vgpr31", Some(0x3ff << 20)),
];

/// Calling conventions, as far as they differ here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Convention {
    #[default]
    Callable,
    GraphicsCallable,
    Kernel,
    ComputeShader,
    Chain,
    /// Hull and geometry shaders, which run merged with the stage before from GFX9 on.
    MergedShader,
    OtherShader,
}

/// The facts about the IR function that its document depends on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Signature {
    convention: Convention,
    group_sizes: (Option<u32>, Option<u32>),
    waves: (Option<u32>, Option<u32>),
    stack_alignment: Option<u32>,
    lds_bytes: Option<u32>,
    vgpr_count: Option<u32>,
    vgpr_block_size: Option<u32>,
    pub frame_pointer: Option<Box<str>>,
}

impl Signature {
    pub(crate) fn new(attributes: &Attributes<'_>) -> Self {
        Self {
            convention: match attributes.calling_convention {
                "" => Convention::Callable,
                "amdgpu_gfx" | "amdgpu_gfx_whole_wave" => Convention::GraphicsCallable,
                "amdgpu_kernel" | "spir_kernel" => Convention::Kernel,
                "amdgpu_cs" => Convention::ComputeShader,
                "amdgpu_cs_chain" | "amdgpu_cs_chain_preserve" => Convention::Chain,
                "amdgpu_hs" | "amdgpu_gs" => Convention::MergedShader,
                _ => Convention::OtherShader,
            },
            group_sizes: attributes.range("amdgpu-flat-work-group-size"),
            waves: attributes.range("amdgpu-waves-per-eu"),
            stack_alignment: attributes.range("alignstack").0,
            lds_bytes: attributes.range("amdgpu-lds-size").0,
            vgpr_count: attributes.range("amdgpu-num-vgpr").0,
            vgpr_block_size: attributes.range("amdgpu-dynamic-vgpr-block-size").0,
            frame_pointer: attributes.get("frame-pointer").map(Box::from),
        }
    }

    pub(crate) fn stack_alignment(&self) -> u64 {
        self.stack_alignment.unwrap_or(1).into()
    }

    pub(crate) fn is_shader(&self) -> bool {
        !matches!(
            self.convention,
            Convention::Callable | Convention::GraphicsCallable | Convention::Kernel
        )
    }

    pub(crate) fn is_entry(&self) -> bool {
        !matches!(
            self.convention,
            Convention::Callable | Convention::GraphicsCallable | Convention::Chain
        )
    }

    /// Adds the implied values to `info`, for a function that uses `lds_bytes` of local memory.
    pub(crate) fn imply(&self, subtarget: &Subtarget, lds_bytes: u32, info: &mut Record) {
        let unit = compute_unit(subtarget);
        info.set("occupancy", Value::number(unit.occupancy(lds_bytes, &self.group_sizes(&unit))));
        for (key, register, mask) in self.arguments(subtarget) {
            let mut argument = Record::new(ARGUMENT);
            argument.set("reg", Value::fixed(register));
            if let Some(mask) = mask {
                argument.set("mask", Value::number(mask));
            }
            info.block("argumentInfo").set(key, Value::Record(argument));
        }
        // GFX908 copies between AGPRs through the last VGPR that the function may use.
        if subtarget.has(Feature::MAI_INSTS) && !subtarget.has(Feature::GFX90A_INSTS) {
            info.set(
                "vgprForAGPRCopy",
                Value::text(format!("$vgpr{}", self.gfx908_vgpr_budget(&unit) - 1)),
            );
        }
        if let Some(size @ (16 | 32)) = self.vgpr_block_size {
            info.set("dynamicVGPRBlockSize", Value::number(size));
        }
    }

    fn arguments(&self, subtarget: &Subtarget) -> Vec<(&'static str, &'static str, Option<u32>)> {
        let is_architected = subtarget.has(ARCHITECTED_FLAT_SCRATCH);
        let uses_flat_scratch =
            is_architected || FLAT_SCRATCH.iter().all(|&feature| subtarget.has(feature));
        let chain_buffer = ("privateSegmentBuffer", "$sgpr48_sgpr49_sgpr50_sgpr51", None);
        match self.convention {
            Convention::Callable => CALLABLE_ARGUMENTS.into(),
            Convention::GraphicsCallable if !uses_flat_scratch => CALLABLE_ARGUMENTS[..1].into(),
            Convention::Chain if subtarget.release().has(Change::ChainHasHiddenArguments) => {
                let buffer = if uses_flat_scratch { CALLABLE_ARGUMENTS[0] } else { chain_buffer };
                [&[buffer], &CALLABLE_ARGUMENTS[1..]].concat()
            }
            Convention::Chain => vec![chain_buffer],
            Convention::MergedShader
                if subtarget.generation() >= Generation::Gfx9 && !is_architected =>
            {
                vec![("privateSegmentWaveByteOffset", "$sgpr5", None)]
            }
            _ => Vec::new(),
        }
    }

    fn group_sizes(&self, unit: &ComputeUnit) -> RangeInclusive<u32> {
        match (self.group_sizes, self.convention) {
            ((Some(least), Some(most)), _)
                if 1 <= least && least <= most && most <= MAX_GROUP_SIZE =>
            {
                least..=most
            }
            (_, Convention::MergedShader | Convention::OtherShader) => 1..=unit.wave_size,
            _ => 1..=MAX_GROUP_SIZE,
        }
    }

    /// The fewest and the most waves that the function is compiled to run on an execution unit.
    fn waves(&self, unit: &ComputeUnit) -> (u32, u32) {
        let sizes = self.group_sizes(unit);
        let most = unit.occupancy(self.lds_bytes.unwrap_or(0), &sizes);
        let fewest = unit.waves_for_group(*sizes.end()).min(most);
        let asked =
            (self.waves.0.unwrap_or(1), self.waves.1.unwrap_or(unit.waves_per_execution_unit));
        let is_possible = (fewest..=most).contains(&asked.0)
            && (asked.0..=unit.waves_per_execution_unit).contains(&asked.1);
        if is_possible { (asked.0, asked.1.min(most)) } else { (fewest, most) }
    }

    fn gfx908_vgpr_budget(&self, unit: &ComputeUnit) -> u32 {
        const GRANULE: u32 = 4;
        let share = |waves: u32| 256 / waves / GRANULE * GRANULE;
        let (fewest_waves, most_waves) = self.waves(unit);
        let is_unbounded = share(most_waves) == share(unit.waves_per_execution_unit);
        let least = if is_unbounded {
            1
        } else {
            1 + share(most_waves + 1).min(share(most_waves) - GRANULE)
        };
        self.vgpr_count.unwrap_or(u32::MAX).min(share(fewest_waves)).max(least)
    }
}

fn compute_unit(subtarget: &Subtarget) -> ComputeUnit {
    let is_rdna = subtarget.generation() >= Generation::Gfx10;
    // Outside CU mode, a work-group may spread over two compute units.
    let units = if is_rdna && !subtarget.has(CU_MODE) { 2 } else { 1 };
    let lds_bytes = LDS_SIZES
        .iter()
        .find(|(feature, _)| subtarget.has(*feature))
        .map_or(32768, |(_, bytes)| *bytes);
    ComputeUnit {
        wave_size: if subtarget.is_wave32() { 32 } else { 64 },
        execution_units: if is_rdna && !subtarget.has(Feature::GFX1250_INSTS) {
            2 * units
        } else {
            4
        },
        waves_per_execution_unit: match is_rdna {
            _ if subtarget.has(Feature::GFX90A_INSTS) => 8,
            false => 10,
            true if subtarget.has(GFX10_3_INSTS) => 16,
            true => 20,
        },
        barriers: 16 * units,
        lds_bytes: lds_bytes * units,
    }
}
