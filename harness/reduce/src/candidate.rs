//! One version of the function, with all that llc needs to read it.

use std::ops::Range;
use std::sync::Arc;

use difftest_amdgpu::{Release, op};
use difftest_check::{Rule, verify};
use difftest_mir::{Function, Inst, Module, Operand, ReadOptions, Reading, Style, print_function};

use crate::ir::{self, Ir};
use crate::size::Size;

/// A version of the function that is being reduced.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub(crate) setting: Arc<Setting>,
    /// From `---` to `...`.
    pub(crate) document: String,
    /// None for a function that is reduced as lines of text.
    pub(crate) function: Option<Function>,
}

/// What lies outside a function's document.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Setting {
    pub release: Release,
    pub name: String,
    pub triple: String,
    pub cpu: String,
    pub features: String,
    pub ir: Ir,
}

impl Setting {
    pub(crate) fn options(&self) -> ReadOptions<'_> {
        let Self { triple, cpu, features, .. } = self;
        ReadOptions { triple, cpu, features, reading: Reading::AnyRelease }
    }
}

impl Candidate {
    /// Prints the function and reads it back, which numbers it as llc will. None if that fails, or
    /// if it is not in SSA form.
    pub(crate) fn of(function: &Function, setting: Arc<Setting>) -> Option<Self> {
        let module = setting.ir.document(&[&setting.name], globals(function))
            + &print_function(function, Style::Minimal);
        Self::read(&module, setting)
    }

    /// The same for a new text of this candidate's document.
    pub(crate) fn with_document(&self, document: String) -> Option<Self> {
        let setting = Arc::clone(&self.setting);
        match self.function {
            Some(_) => Self::read(&(self.ir_document() + &document), setting),
            None => Some(Self { setting, document, function: None }),
        }
    }

    fn read(module: &str, setting: Arc<Setting>) -> Option<Self> {
        let module = Module::parse_for(setting.release, module).ok()?;
        let function = module.function(&setting.name)?.parse(&setting.options()).ok()?;
        let document = print_function(&function, Style::Minimal);
        function.is_ssa().then_some(Self { setting, document, function: Some(function) })
    }

    /// A MIR file that has only this function.
    pub fn mir(&self) -> String {
        self.ir_document() + &self.document
    }

    fn ir_document(&self) -> String {
        self.setting.ir.document(&[&self.setting.name], self.globals())
    }

    /// The value for `-mcpu`. It may have come from the IR that was dropped.
    pub fn cpu(&self) -> &str {
        &self.setting.cpu
    }

    /// The value for `-mattr`. Some may have come from the IR that was dropped.
    pub fn features(&self) -> &str {
        &self.setting.features
    }

    pub fn instructions(&self) -> usize {
        match &self.function {
            Some(function) => function.all_insts().count(),
            None => instruction_lines(&self.document).len(),
        }
    }

    /// Whether the verifier objects to it in a way that it does not to `parent`, or it switches lanes
    /// off for good where that does not.
    pub(crate) fn is_less_valid_than(&self, parent: &Self) -> bool {
        let loses_lanes = |it: &Self| it.function.as_ref().is_some_and(loses_lanes);
        if loses_lanes(self) && !loses_lanes(parent) {
            return true;
        }
        let broken_rules = |candidate: &Self| -> Vec<Rule> {
            candidate.function.iter().flat_map(verify).map(|fault| fault.rule).collect()
        };
        let own = broken_rules(self);
        !own.is_empty() && {
            let inherited = broken_rules(parent);
            own.iter().any(|rule| !inherited.contains(rule))
        }
    }

    pub(crate) fn size(&self) -> Size {
        Size::of(&self.setting.ir, &self.document, self.function.as_ref())
    }

    pub(crate) fn globals(&self) -> impl Iterator<Item = &str> {
        self.function.iter().flat_map(globals)
    }
}

/// Whether it has more pseudos that switch lanes off than ones that give them back. Passes count on
/// those being paired, so what they do to such a function is no fault.
fn loses_lanes(function: &Function) -> bool {
    let balance = |inst: Inst| match function[inst].opcode {
        op::SI_IF | op::SI_LOOP => 1,
        op::SI_END_CF => -1,
        _ => 0,
    };
    function.all_insts().map(balance).sum::<i32>() > 0
}

/// The globals that the operands name, each spelled with its `@`.
fn globals(function: &Function) -> impl Iterator<Item = &str> {
    let operands = function.all_insts().flat_map(|inst| &function[inst].operands);
    operands.filter_map(|operand| match *operand {
        Operand::Global(text) => ir::names_in(&function[text]).next(),
        _ => None,
    })
}

pub(crate) fn instruction_lines(document: &str) -> Vec<Range<usize>> {
    let is_instruction = |line: &str| {
        let others = ["bb.", "liveins:", "successors:", ";", "#", "...", "}"];
        !line.is_empty() && !others.iter().any(|start| line.starts_with(start))
    };
    let body = document.lines().enumerate().skip_while(|(_, line)| !line.starts_with("body:"));
    body.skip(1).filter(|(_, line)| is_instruction(line.trim())).map(|(at, _)| at..at + 1).collect()
}
