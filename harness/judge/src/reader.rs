//! Parsing the functions of one text for one target.

use std::collections::{BTreeSet, HashMap};

use difftest_amdgpu::Release;
use difftest_mir::{Documents, ErrorKind, Function, FunctionText, Module, ParseError, Reading};
use difftest_results::{CaseKind, Target};

use crate::diagnostic;

/// The MIR of one case, and what the results call it.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub name: &'a str,
    pub mir: &'a str,
}

/// Why a function could not be read.
#[derive(Clone, Debug)]
pub(crate) struct Unreadable {
    pub kind: ErrorKind,
    pub message: String,
    /// The place, with its text underlined.
    pub log: Option<String>,
}

pub(crate) struct Reader<'a> {
    pub source: Source<'a>,
    pub target: &'a Target,
    pub release: Release,
    reading: Reading,
    module: Result<Module<'a>, ParseError>,
}

impl<'a> Reader<'a> {
    pub(crate) fn of_input(source: Source<'a>, target: &'a Target, release: Release) -> Self {
        let module = Module::parse_for(release, source.mir);
        Reader { source, target, release, reading: Reading::AnyRelease, module }
    }

    /// For text that a pass made, which llc has not read again and completed.
    pub(crate) fn of_printed(source: Source<'a>, target: &'a Target, release: Release) -> Self {
        Reader { reading: Reading::AsPrinted, ..Reader::of_input(source, target, release) }
    }

    /// A reader of what a pass made of this input.
    pub(crate) fn of_output(&self, source: Source<'a>) -> Self {
        Reader::of_printed(source, self.target, self.release)
    }

    pub(crate) fn is_of_printed(&self) -> bool {
        self.reading == Reading::AsPrinted
    }

    /// Printed functions under this text's IR, whose attributes may name another GPU.
    pub(crate) fn module_of<'b>(&self, functions: impl IntoIterator<Item = &'b str>) -> String {
        let ir =
            |module: &Module| self.target.with_options(self.reading, |it| module.print_ir(&it));
        functions.into_iter().fold(self.module.as_ref().map(ir).unwrap_or_default(), |a, b| a + b)
    }

    /// The same for llc to read, of functions that come with their names. IR cannot spell a name
    /// that has a NUL, so a file with one gets no stubs, and keeps its other functions instead.
    pub(crate) fn module_for_llc<'b>(
        &self,
        functions: impl Iterator<Item = (&'b str, &'b str)>,
    ) -> String {
        let has_nul = |module: &Module| {
            module.ir_text().is_none() && module.functions().any(|it| it.name().contains('\0'))
        };
        if !self.module.as_ref().is_ok_and(has_nul) {
            return self.module_of(functions.map(|(_, text)| text));
        }
        let new: HashMap<&str, &str> = functions.collect();
        let all = Documents::split(self.source.mir).functions;
        all.iter().map(|old| new.get(&*old.name).copied().unwrap_or(old.text)).collect()
    }

    pub(crate) fn function(&self, name: &str) -> Result<Function, Unreadable> {
        self.read(name, self.reading)
    }

    pub(crate) fn is_defined_twice(&self, name: &str) -> bool {
        let function = self.module.as_ref().ok().and_then(|it| it.function(name));
        function.is_some_and(FunctionText::is_defined_again)
    }

    /// The function's text as it is written, or nothing.
    pub(crate) fn document(&self, name: &str) -> &str {
        let function = self.module.as_ref().ok().and_then(|it| it.function(name));
        function.and_then(FunctionText::document).unwrap_or_default()
    }

    /// None if the text has no IR.
    pub(crate) fn ir_attributes(&self, name: &str) -> Option<BTreeSet<String>> {
        let module = self.module.as_ref().ok().filter(|it| it.ir_text().is_some())?;
        Some(module.function(name)?.code_generation_attributes().collect())
    }

    /// Where a name that was carried through stands, for when llc does not know it either.
    pub(crate) fn first_unknown_name(&self, name: &str) -> Option<Unreadable> {
        self.read(name, Reading::LikeLlc).err().filter(|it| it.kind == ErrorKind::UnknownName)
    }

    fn read(&self, name: &str, reading: Reading) -> Result<Function, Unreadable> {
        let Source { name: file, mir } = self.source;
        let unreadable = |error: &ParseError| Unreadable {
            kind: error.kind,
            message: error.message.clone(),
            log: Some(match CaseKind::is_program(file) {
                true => diagnostic::render_lowered(file, name, mir, error),
                false => diagnostic::render(file, mir, error),
            }),
        };
        let function = self.module.as_ref().map_err(unreadable)?.function(name);
        let function = function.ok_or_else(|| Unreadable {
            kind: ErrorKind::Syntax,
            message: format!("{} has no function '{name}'", self.source.name),
            log: None,
        })?;
        self.target.with_options(reading, |it| function.parse(&it)).map_err(|it| unreadable(&it))
    }
}
