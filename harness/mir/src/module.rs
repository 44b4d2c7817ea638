//! A MIR file: its embedded IR, and a document for each machine function.

use std::borrow::Cow;

use difftest_amdgpu::Release;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::{Fault, ParseError, count_lines, offset_in};
use crate::ir::{Attributes, Ir, IrFunction, spelled};
use crate::yaml;

/// What llc's command line would say, and how strictly to read.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions<'a> {
    /// `-mtriple`. If empty, the IR's own, or else `amdgcn`.
    pub triple: &'a str,
    /// `-mcpu`, for functions with no `target-cpu` attribute.
    pub cpu: &'a str,
    /// `-mattr`, with commas between. They follow a function's `target-features`.
    pub features: &'a str,
    pub reading: Reading,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reading {
    /// As the release's llc reads: it refuses a name or a key that it does not know, and a missing
    /// implicit operand, and it restores a missing `early-clobber`.
    #[default]
    LikeLlc,
    /// The same, but what the tables lack is carried along: input for any release.
    AnyRelease,
    /// For judging the output of any release. An instruction has the operands and flags that the
    /// text gives it, `isSSA` is not checked, and names from the IR are taken on trust.
    AsPrinted,
}

/// A file that has been cut into functions. Each is parsed on its own, when it is asked for.
#[derive(Debug)]
pub struct Module<'a> {
    pub(crate) source: &'a str,
    pub(crate) release: Release,
    pub(crate) ir: Option<Ir<'a>>,
    functions: Vec<Entry<'a>>,
    /// The first place of each in `functions`. With no IR, these are the only globals.
    pub(crate) names: FxHashMap<Cow<'a, str>, usize>,
    repeated: FxHashSet<Cow<'a, str>>,
}

#[derive(Debug)]
struct Entry<'a> {
    name: Cow<'a, str>,
    document: Option<&'a str>,
    line: usize,
    /// Its place among the IR's functions.
    definition: Option<usize>,
    is_repeat: bool,
}

impl<'a> Module<'a> {
    /// [`Module::parse_for`] the default release.
    pub fn parse(source: &'a str) -> Result<Self, ParseError> {
        Self::parse_for(Release::DEFAULT, source)
    }

    /// The functions are read by this release's tables, and printed as it prints them. Fails only
    /// if the embedded IR cannot be scanned.
    pub fn parse_for(release: Release, source: &'a str) -> Result<Self, ParseError> {
        let mut documents = yaml::documents(source.trim_start_matches('\u{feff}'));
        let mut module = Self {
            source,
            release,
            ir: None,
            functions: Vec::new(),
            names: FxHashMap::default(),
            repeated: FxHashSet::default(),
        };
        if documents.first().is_some_and(|first| yaml::is_literal(first)) {
            let text = documents.remove(0);
            let ir = yaml::parse(text).and_then(|node| Ir::scan(node.literal()?));
            module.ir = Some(ir.map_err(|fault| fault.place(source, source, 1))?);
        }
        module.add_documents(&documents);
        module.add_bare_definitions();
        module.functions.sort_by_key(|entry| entry.definition.unwrap_or(usize::MAX));
        let places = module.functions.iter().enumerate().rev();
        module.names.extend(places.map(|(place, entry)| (entry.name.clone(), place)));
        Ok(module)
    }

    fn add_documents(&mut self, documents: &[&'a str]) {
        let (mut counted, mut line) = (0, 1);
        for &document in documents {
            let start = offset_in(self.source, document);
            line += count_lines(&self.source[counted..start]);
            counted = start;
            let name = yaml::name_in(document);
            let definition = self.ir.as_ref().and_then(|ir| ir.function_index(&name));
            let is_repeat = self.names.insert(name.clone(), 0).is_some();
            self.repeated.extend(is_repeat.then(|| name.clone()));
            self.functions.push(Entry {
                name,
                document: Some(document),
                line,
                definition,
                is_repeat,
            });
        }
    }

    /// llc makes an empty machine function for each IR function that has no document.
    fn add_bare_definitions(&mut self) {
        for (index, function) in self.ir.iter().flat_map(|ir| ir.functions.iter().enumerate()) {
            if function.is_compiled() && !self.names.contains_key(&function.name) {
                let name = function.name.clone();
                self.functions.push(Entry {
                    name,
                    document: None,
                    line: 0,
                    definition: Some(index),
                    is_repeat: false,
                });
            }
        }
    }

    /// The functions that llc prints, in its order: that of the IR, if there is any.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = FunctionText<'_>> {
        self.functions.iter().map(|entry| FunctionText { module: self, entry })
    }

    /// The first function of this name.
    pub fn function(&self, name: &str) -> Option<FunctionText<'_>> {
        Some(FunctionText { module: self, entry: &self.functions[*self.names.get(name)?] })
    }

    /// The embedded IR, still indented.
    pub fn ir_text(&self) -> Option<&'a str> {
        self.ir.as_ref().map(|ir| ir.text)
    }

    /// The triple that the functions are read under.
    pub fn triple<'s>(&'s self, options: &ReadOptions<'s>) -> &'s str {
        let own = self.ir.as_ref().and_then(|ir| ir.triple);
        [options.triple, own.unwrap_or("")]
            .into_iter()
            .find(|triple| !triple.is_empty())
            .unwrap_or("amdgcn")
    }

    /// The document that goes before the functions: the embedded IR as it came or, if there is
    /// none, a stub for each function, as llc makes them.
    pub fn print_ir(&self, options: &ReadOptions<'_>) -> String {
        let mut out = String::from("--- |\n");
        match self.ir_text() {
            Some(text) => out.extend(
                text.trim_ascii_end().lines().flat_map(|line| [line.trim_ascii_end(), "\n"]),
            ),
            None => self.print_stubs(options, &mut out),
        }
        out + "...\n"
    }

    fn print_stubs(&self, options: &ReadOptions<'_>, out: &mut String) {
        let attributes: String =
            [("target-cpu", options.cpu), ("target-features", options.features)]
                .iter()
                .filter(|(_, value)| !value.is_empty())
                .map(|(key, value)| format!("\"{key}\"=\"{value}\" "))
                .collect();
        let group = if attributes.is_empty() { "" } else { "#0 " };
        out.extend(["  target triple = \"", self.triple(options), "\"\n"]);
        for entry in &self.functions {
            let name = spelled(entry.name.as_bytes());
            out.extend([
                "  \n  define void @",
                &name,
                "() ",
                group,
                "{\n  entry:\n    unreachable\n  }\n",
            ]);
        }
        if !attributes.is_empty() {
            out.extend(["  \n  attributes #0 = { ", &attributes, "}\n"]);
        }
    }
}

/// One function of a [`Module`], not yet parsed.
#[derive(Clone, Copy, Debug)]
pub struct FunctionText<'a> {
    pub(crate) module: &'a Module<'a>,
    entry: &'a Entry<'a>,
}

impl<'a> FunctionText<'a> {
    /// Empty if the document is too broken to have one.
    pub fn name(self) -> &'a str {
        &self.entry.name
    }

    /// The text between its `---` and `...`. A function that only the IR defines has none.
    pub fn document(self) -> Option<&'a str> {
        self.entry.document
    }

    /// The line on which [`Self::document`] starts, counted from 1; 0 if there is none.
    pub fn line(self) -> usize {
        self.entry.line
    }

    /// The value of an attribute of its IR function, such as `target-cpu`.
    pub fn attribute(self, key: &str) -> Option<&'a str> {
        self.attributes().get(key)
    }

    /// Such as `amdgpu_kernel`; empty for the conventions that are not AMDGPU's own.
    pub fn calling_convention(self) -> &'a str {
        self.attributes().calling_convention
    }

    /// Its calling convention and the attributes that tell the back end what it may do, each as
    /// `key` or `key=value`.
    pub fn code_generation_attributes(self) -> impl Iterator<Item = String> {
        self.attributes().for_code_generation().into_iter()
    }

    /// Whether a later document has the same name.
    pub fn is_defined_again(self) -> bool {
        self.module.repeated.contains(&self.entry.name)
    }

    pub(crate) fn definition(self) -> Option<&'a IrFunction<'a>> {
        Some(&self.module.ir.as_ref()?.functions[self.entry.definition?])
    }

    pub(crate) fn attributes(self) -> Attributes<'a> {
        self.definition()
            .zip(self.module.ir.as_ref())
            .map(|(function, ir)| Attributes::of(function, ir))
            .unwrap_or_default()
    }

    /// Refuses a name that an earlier document has, or that the IR lacks.
    pub(crate) fn check_name(self, at: &str) -> Result<(), Fault> {
        let problem = match (self.entry.is_repeat, &self.module.ir, self.entry.definition) {
            (true, ..) => "is defined twice",
            (false, Some(_), None) => "is not defined in the embedded IR",
            _ => return Ok(()),
        };
        Err(Fault::syntax(at, format!("the function '{}' {problem}", self.name())))
    }
}
