//! Random functions in LLVM IR that have no undefined behaviour, given valid pointers.
//!
//! A function is a list of seeds, each of which makes one operation or opens or closes a branch or
//! a loop. Any list gives a valid function, so a mutation only edits the list.

mod body;
mod control;
mod operation;
mod template;
#[cfg(test)]
mod tests;
mod types;

use std::collections::BTreeSet;

use difftest_amdgpu::{Feature, Subtarget};

use self::body::Body;
use self::control::Open;
use self::operation::Operation;
use crate::random::Random;

const MAX_STEPS: usize = 16;
const MAX_DEPTH: usize = 2;
/// The first three are for any operating system, and the rest are graphics shaders.
const CONVENTIONS: [&str; 8] = [
    "amdgpu_kernel ",
    "",
    "",
    "amdgpu_ps ",
    "amdgpu_ps ",
    "amdgpu_cs ",
    "amdgpu_vs ",
    "amdgpu_gfx ",
];
const DENORMAL_MODES: [&str; 6] = [
    "",
    "",
    r#" "denormal-fp-math-f32"="preserve-sign,preserve-sign""#,
    r#" "denormal-fp-math"="preserve-sign,preserve-sign""#,
    r#" "denormal-fp-math"="preserve-sign,preserve-sign" "denormal-fp-math-f32"="ieee,ieee""#,
    r#" "denormal-fp-math"="dynamic,dynamic""#,
];
/// GFX12 has neither bit in its mode register.
const MODE_BITS: [&str; 5] = [
    "",
    "",
    r#" "amdgpu-ieee"="false""#,
    r#" "amdgpu-ieee"="true""#,
    r#" "amdgpu-dx10-clamp"="false""#,
];
const GFX12_INSTS: Feature = Feature::named("gfx12-insts");

/// Makes functions in IR for one GPU.
pub struct IrGenerator {
    operations: Vec<Operation>,
    has_shaders: bool,
    has_mode_bits: bool,
}

/// A function in IR.
#[derive(Clone, Debug)]
pub struct IrFunction {
    name: String,
    definition: String,
    declarations: BTreeSet<String>,
    /// Decides the calling convention, the attributes and the families of operations.
    header: u64,
    steps: Vec<u64>,
}

impl IrFunction {
    fn of(mut body: Body, seed: u64, convention: &str, attributes: &str) -> IrFunction {
        body.retire(0);
        let (name, arguments) = (format!("f{seed:016x}"), body.arguments.join(", "));
        let Body { prologue, code, declarations, .. } = body;
        let definition = format!(
            "define {convention}void @{name}({arguments}) nounwind{attributes} {{\n\
             {prologue}{code}  ret void\n}}\n\n"
        );
        IrFunction { name, definition, declarations, header: 0, steps: Vec::new() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// A module of these functions.
    pub fn module<'a>(functions: impl IntoIterator<Item = &'a IrFunction>) -> String {
        let (mut text, mut declarations) = (String::new(), BTreeSet::new());
        for function in functions {
            text += &function.definition;
            declarations.extend(&function.declarations);
        }
        declarations.into_iter().fold(text, |text, line| text + line + "\n")
    }
}

impl IrGenerator {
    /// HSA takes no graphics shaders, so a triple that names it gets none.
    pub fn new(subtarget: Subtarget, triple: &str) -> Self {
        IrGenerator {
            operations: operation::operations(&subtarget),
            has_shaders: !triple.contains("amdhsa"),
            has_mode_bits: !subtarget.has(GFX12_INSTS),
        }
    }

    /// A new function, named after its seed.
    pub fn generate(&self, seed: u64) -> IrFunction {
        let mut random = Random::new(seed);
        let steps = (0..3 + random.below(9)).map(|_| random.bits()).collect();
        self.build(seed, random.bits(), steps)
    }

    /// A variant of one of this generator's functions, with one to three steps changed.
    pub fn mutate(&self, function: &IrFunction, seed: u64) -> IrFunction {
        let (mut random, mut steps) = (Random::new(seed), function.steps.clone());
        for _ in 0..=random.below(3) {
            let at = random.below(steps.len() as u32) as usize;
            match random.below(5) {
                0 if steps.len() > 1 => drop(steps.remove(at)),
                1 if steps.len() < MAX_STEPS => steps.insert(at, random.bits()),
                2 => steps[at] = random.bits(),
                // The same operation, with other operands.
                _ => steps[at] ^= random.bits() << 32,
            }
        }
        self.build(seed, function.header, steps)
    }

    fn build(&self, seed: u64, header: u64, steps: Vec<u64>) -> IrFunction {
        let random = &mut Random::new(header);
        let conventions = &CONVENTIONS[..if self.has_shaders { CONVENTIONS.len() } else { 3 }];
        let convention = random.pick(conventions).unwrap_or_default();
        let (denormals, mode) = (random.one_of(DENORMAL_MODES), random.one_of(MODE_BITS));
        let mode = if self.has_mode_bits { mode } else { "" };
        // With few families in one function, operations that belong together meet.
        let any = |_| self.operations[random.below(self.operations.len() as u32) as usize].family;
        let families = [(); 3].map(any);
        let (mut body, mut open) = (Body::new(convention == CONVENTIONS[0]), Vec::new());
        for &step in &steps {
            self.take_step(&mut body, &mut open, &families, step);
        }
        while let Some(last) = open.pop() {
            open.extend(last.close(&mut body, random));
        }
        IrFunction {
            header,
            steps,
            ..IrFunction::of(body, seed, convention, &[denormals, mode].concat())
        }
    }

    /// The low half of `step` chooses what to make, and all of it the operands.
    fn take_step(&self, body: &mut Body, open: &mut Vec<Open>, families: &[u32], step: u64) {
        let (choice, operands) = (&mut Random::new(step & 0xffff_ffff), &mut Random::new(step));
        match choice.below(100) {
            0..7 if open.len() < MAX_DEPTH => open.push(Open::branch(body, operands)),
            7..11 if open.len() < MAX_DEPTH => open.push(Open::repetition(body, operands)),
            11..35 if !open.is_empty() => {
                let rest = open.pop().and_then(|last| last.close(body, operands));
                open.extend(rest);
            }
            _ => {
                let (is_any, continues) = (choice.percent(15), choice.percent(65));
                let fits = |it: &&Operation| {
                    (is_any || families.contains(&it.family))
                        && (open.is_empty() || !it.needs_all_lanes)
                };
                let all: Vec<&Operation> = self.operations.iter().filter(fits).collect();
                let latest =
                    body.values.last().filter(|_| continues).map(|it| format!("{{{}", it.kind));
                let takes_latest = |it: &&Operation| {
                    latest.as_ref().is_some_and(|kind| it.template.contains(kind))
                };
                let next: Vec<&Operation> = all.iter().copied().filter(takes_latest).collect();
                if let Some(operation) = choice.pick(&next).or_else(|| choice.pick(&all)) {
                    template::emit(body, operation, operands);
                }
            }
        }
    }
}
