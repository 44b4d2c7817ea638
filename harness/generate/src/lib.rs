//! Random machine functions that are valid by construction, and mutations of existing ones.
//!
//! A function is built backwards from its effects. An instruction asks for each operand by class
//! and type, and gets a value that already dominates it or a new one, which asks in turn. The same
//! seed gives the same function. This crate does no I/O and knows nothing of the fold pass's code.
//!
//! ```
//! use difftest_amdgpu::Subtarget;
//! use difftest_generate::{Generator, print_module};
//!
//! let generator = Generator::new(Subtarget::new("amdgcn", "gfx90a", ""));
//! let function = generator.generate(7);
//! let mutant = generator.mutate(&function, 8);
//! assert_ne!(print_module([&function]), print_module([&mutant]));
//! ```

mod accesses;
mod availability;
mod builder;
mod catalogue;
mod classes;
mod constants;
mod control;
mod effects;
mod family;
mod fields;
mod ir;
mod lanes;
mod liveness;
mod module;
mod mutate;
mod operation;
mod random;
mod recipe;
mod selected;
mod sources;
#[cfg(test)]
mod tests;
mod values;

use builder::Builder;
use catalogue::Catalogue;
use classes::Classes;
use difftest_amdgpu::Subtarget;
use difftest_mir::Function;
pub use ir::{IrFunction, IrGenerator};
pub use module::{Printed, detach, print_module};
use random::Random;
use recipe::Recipe;
pub use recipe::Stage;

/// Makes functions for one GPU. It is slow to create and quick to use.
pub struct Generator {
    subtarget: Subtarget,
    stage: Stage,
    has_debug_values: bool,
    classes: Classes,
    catalogue: Catalogue,
}

impl Generator {
    pub fn new(subtarget: Subtarget) -> Self {
        let classes = Classes::new(&subtarget);
        let catalogue = Catalogue::new(&subtarget, &classes);
        Self { subtarget, stage: Stage::default(), has_debug_values: true, classes, catalogue }
    }

    /// The same generator, for a pass that runs at this stage.
    pub fn at(self, stage: Stage) -> Self {
        Self { stage, ..self }
    }

    /// The same generator, with no DBG_VALUE. Those name no variable, and a pass that moves them
    /// counts on one.
    pub fn without_debug_values(self) -> Self {
        Self { has_debug_values: false, ..self }
    }

    /// A new function, named after its seed.
    pub fn generate(&self, seed: u64) -> Function {
        self.generate_like(seed, seed)
    }

    /// A new function with the same mix of ingredients as the one whose seed is `model`.
    pub fn generate_like(&self, model: u64, seed: u64) -> Function {
        let mut builder = Builder::new(self, Function::new(name(seed), self.subtarget), seed);
        builder.recipe = Recipe::new(&mut Random::new(model), self.stage);
        builder.fill_function();
        builder.finish()
    }

    /// A variant of `function`, which must be in SSA form and for this generator's GPU.
    ///
    /// Unlike a new function, a variant can break a rule that only its original's opcodes have.
    pub fn mutate(&self, function: &Function, seed: u64) -> Function {
        let mut mutant = function.clone();
        mutant.name = name(seed);
        let mut builder = Builder::new(self, mutant, seed);
        builder.mutate();
        builder.finish()
    }
}

fn name(seed: u64) -> String {
    format!("f{seed:x}")
}
