//! Generated IR before llc's parser, its verifier of IR and instruction selection.

use super::*;

fn generator(gpu: &str) -> IrGenerator {
    IrGenerator::new(Subtarget::new("amdgcn", gpu, ""), "amdgcn")
}

#[track_caller]
fn assert_lowers(gpu: &str, module: &str) {
    let cpu = format!("-mcpu={gpu}");
    let llc = duct::cmd!("llc-22", "-mtriple=amdgcn", cpu, "-stop-after=amdgpu-isel", "-o", "-");
    let ran = llc.stdin_bytes(module).stdout_null().stderr_capture().unchecked().run().unwrap();
    assert!(ran.status.success(), "{gpu}: {}", String::from_utf8_lossy(&ran.stderr));
}

#[test]
fn llc_selects_every_operation_on_the_gpus_that_get_it() {
    for gpu in ["gfx600", "gfx942", "gfx1100", "gfx1200"] {
        let function = |(seed, operation): (u64, &Operation)| {
            let mut body = Body::new(false);
            template::emit(&mut body, operation, &mut Random::new(seed));
            IrFunction::of(body, seed, "", "")
        };
        let functions: Vec<_> = (0..).zip(&generator(gpu).operations).map(function).collect();
        assert_lowers(gpu, &IrFunction::module(&functions));
    }
}

#[test]
fn functions_and_their_mutants_are_valid_and_use_nothing_undefined() {
    let generator = generator("gfx900");
    let mut functions: Vec<_> = (0..40).map(|seed| generator.generate(seed)).collect();
    for seed in 40..100 {
        functions.push(generator.mutate(&functions[seed as usize - 40], seed));
    }
    let module = IrFunction::module(&functions);
    assert_lowers("gfx900", &module);
    for wanted in ["amdgpu_ps", "amdgpu_kernel", ".latch:", ".else:", "preserve-sign", "alloca"] {
        assert!(module.contains(wanted), "no {wanted}");
    }
    assert!(
        ["undef", "poison", "null", "nsw", "nuw", "nnan"].iter().all(|it| !module.contains(it))
    );
}

#[test]
fn a_seed_decides_the_function_and_hsa_gets_no_shader() {
    let generator = IrGenerator::new(Subtarget::new("amdgcn", "gfx900", ""), "amdgcn-amd-amdhsa");
    let module =
        || IrFunction::module(&(0..30).map(|it| generator.generate(it)).collect::<Vec<_>>());
    assert_eq!(module(), module());
    assert!(!module().replace("amdgpu_kernel", "").contains("amdgpu_"));
}
