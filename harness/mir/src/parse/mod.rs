//! Reads one function's document into the model, leaving it as llc has it after reading.
//!
//! Instructions are inserted in the order of the text, which gives the use lists llc's order.

mod body;
mod completion;
mod constant;
mod cursor;
mod header;
mod inline_asm;
mod instruction;
mod label;
mod memory;
mod metadata;
mod names;
mod operand;
mod registers;
mod scope;

use difftest_amdgpu::{RegClass, Subtarget, gpu_in_triple};
use registers::VRegNames;
use rustc_hash::FxHashMap;
use scope::Scope;

use crate::document::{Names, Signature, read_record, schema};
use crate::error::{ParseError, Result, count_lines, offset_in};
use crate::model::Header;
use crate::yaml::{self, Node};
use crate::{Function, FunctionText, Operand, ReadOptions};

struct Reader<'a> {
    function: Function,
    scope: Scope<'a>,
    vregs: VRegNames<'a>,
    /// A function uses few classes many times, and this is quicker than the tables.
    classes: FxHashMap<&'a str, RegClass>,
    /// Room for the operands of the instruction being read.
    operands: Vec<Operand>,
}

impl FunctionText<'_> {
    pub fn parse(self, options: &ReadOptions<'_>) -> std::result::Result<Function, ParseError> {
        function(self, options).map_err(|fault| {
            let source = self.module.source;
            fault.place(source, self.document().unwrap_or(source), self.line())
        })
    }
}

fn function(text: FunctionText<'_>, options: &ReadOptions<'_>) -> Result<Function> {
    let attributes = text.attributes();
    let triple = text.module.triple(options);
    let gpu = attributes.get("target-cpu").unwrap_or(options.cpu);
    let features = [attributes.get("target-features").unwrap_or(""), options.features].join(",");
    let release = text.module.release;
    let subtarget = Subtarget::in_release(release, triple, gpu, &features);
    let mut function = Function::new(text.name(), subtarget);
    function.properties.optnone = attributes.get("optnone").is_some();
    function.document = Header::new(Signature::new(&attributes));
    let Some(document) = text.document() else {
        header::imply_bare(&mut function, &attributes);
        return Ok(function);
    };

    let root = yaml::parse(document)?;
    root.entries()?;
    text.check_name(root.require("name")?.at)?;
    let scope = Scope::new(text, &root, options.reading)?;
    if release.is_ahead_of_tables() && scope.is_lenient() {
        scope.note_unknown_attributes(&attributes)?;
        for name in features.split(',').filter_map(|flag| flag.strip_prefix(['+', '-'])) {
            release.feature(name).map_or_else(|| scope.unknown("feature", name), |_| Ok(()))?;
        }
        if subtarget.is_guess() {
            let named = gpu_in_triple(triple).filter(|_| gpu.is_empty());
            scope.unknown("GPU", named.as_deref().unwrap_or(gpu))?;
        }
    }
    let mut reader = Reader {
        function,
        scope,
        vregs: VRegNames::default(),
        classes: FxHashMap::default(),
        operands: Vec::new(),
    };
    reader.register_list(root.list("registers")?)?;
    reader.live_in_list(root.list("liveins")?)?;
    let body = root.get("body").map_or(Ok(""), Node::literal)?;
    reader.define_blocks(body)?;
    reader.function.document.record = read_record(&root, schema::FUNCTION, &reader.scope)?;
    if !body.is_empty() {
        let before_body = &document[..offset_in(document, body)];
        reader.body(body, (text.line() + count_lines(before_body)) as u32)?;
    }
    reader.check_all_classified()?;
    reader.header(&root)?;
    reader.function.document.unknown_names = reader.scope.unknown_names.take();
    Ok(reader.function)
}
