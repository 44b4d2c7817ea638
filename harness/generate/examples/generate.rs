//! Prints generated functions: `cargo run --example generate GPU FEATURES FIRST_SEED COUNT`.

use difftest_amdgpu::Subtarget;
use difftest_generate::{Generator, print_module};
use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [gpu, features, first, count] = &args[..] else {
        return Err("give a GPU, its features or '', the first seed and a count".into());
    };
    let generator = Generator::new(Subtarget::new("amdgcn", gpu, features));
    let seeds = (first.parse::<u64>()?..).take(count.parse()?);
    let functions: Vec<_> = seeds.map(|seed| generator.generate(seed)).collect();
    print!("{}", print_module(&functions));
    Ok(())
}
