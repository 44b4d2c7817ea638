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
mod liveness;
mod module;
mod mutate;
mod operation;
mod random;
mod recipe;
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

/// Makes functions for one GPU. It is slow to create and quick to use.
pub struct Generator {
    subtarget: Subtarget,
    classes: Classes,
    catalogue: Catalogue,
}

impl Generator {
    pub fn new(subtarget: Subtarget) -> Self {
        let classes = Classes::new(&subtarget);
        let catalogue = Catalogue::new(&subtarget, &classes);
        Self { subtarget, classes, catalogue }
    }

    /// A new function, named after its seed.
    pub fn generate(&self, seed: u64) -> Function {
        let mut builder = Builder::new(self, Function::new(name(seed), self.subtarget), seed);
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
