//! The things that a function's text can refer to, and llc's spelling of each reference.
//!
//! llc renumbers blocks, stack objects and jump tables from 0, in the order of their definitions.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use difftest_amdgpu::{PhysReg, Release};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cursor::Cursor;
use crate::document::Names;
use crate::error::{Fault, Result};
use crate::ir::{Ir, Locals, respelled, unquoted};
use crate::yaml::{self, Node};
use crate::{Block, FunctionText, Reading, Reg};

/// The place and name of each thing of one kind, by the number that the text gives it.
#[derive(Default)]
pub(super) struct Numbering<'a>(FxHashMap<u32, (usize, Cow<'a, str>)>);

impl<'a> Numbering<'a> {
    pub(super) fn define(&mut self, number: u32, name: Cow<'a, str>, at: &str) -> Result<()> {
        match self.0.insert(number, (self.0.len(), name)) {
            None => Ok(()),
            Some(_) => Err(Fault::syntax(at, format!("the number {number} is defined twice"))),
        }
    }

    /// From a YAML list whose items have an `id`, and perhaps a `name`.
    fn of(items: &'a [Node<'a>]) -> Result<Self> {
        let mut numbering = Self::default();
        for item in items {
            let (id, name) = (item.require("id")?, item.get("name").map_or(Ok(""), Node::text)?);
            numbering.define(id.integer()?, name.into(), id.at)?;
        }
        Ok(numbering)
    }

    /// Reads a reference such as `%stack.0.name`.
    pub(super) fn find(&self, cursor: &mut Cursor<'_>, prefix: &str) -> Result<(usize, &str)> {
        let start = *cursor;
        let (number, said) = cursor.numbered(prefix)?;
        let at = cursor.since(start);
        match self.0.get(&number) {
            None => Err(Fault::syntax(at, format!("'{prefix}{number}' is not defined"))),
            Some((_, name)) if !said.is_empty() && said != name => {
                Err(Fault::syntax(at, format!("the name of '{prefix}{number}' is not '{said}'")))
            }
            Some((place, name)) => Ok((*place, name)),
        }
    }
}

pub(super) struct Scope<'a> {
    pub(super) reading: Reading,
    pub(super) blocks: Numbering<'a>,
    pub(super) constants: Numbering<'a>,
    pub(super) jump_tables: Numbering<'a>,
    pub(super) machine_metadata: FxHashSet<u32>,
    stack: Numbering<'a>,
    fixed_stack: Numbering<'a>,
    text: FunctionText<'a>,
    locals: OnceCell<Locals<'a>>,
    pub(super) unknown_names: RefCell<BTreeSet<String>>,
}

impl<'a> Scope<'a> {
    pub(super) fn new(
        text: FunctionText<'a>,
        root: &'a Node<'a>,
        reading: Reading,
    ) -> Result<Self> {
        let defined = |node: &Node<'_>| {
            let mut cursor = Cursor::new(node.text()?);
            cursor.expect(b'!')?;
            cursor.integer::<u32>()
        };
        let jump_tables =
            root.get("jumpTable").map_or(Ok(&[][..]), |table| table.list("entries"))?;
        Ok(Self {
            reading,
            blocks: Numbering::default(),
            constants: Numbering::of(root.list("constants")?)?,
            jump_tables: Numbering::of(jump_tables)?,
            machine_metadata: root
                .list("machineMetadataNodes")?
                .iter()
                .map(defined)
                .collect::<Result<_>>()?,
            stack: Numbering::of(root.list("stack")?)?,
            fixed_stack: Numbering::of(root.list("fixedStack")?)?,
            text,
            locals: OnceCell::new(),
            unknown_names: RefCell::default(),
        })
    }

    pub(super) fn is_as_printed(&self) -> bool {
        self.reading == Reading::AsPrinted
    }

    pub(super) fn ir(&self) -> Option<&'a Ir<'a>> {
        self.text.module.ir.as_ref()
    }

    fn locals(&self) -> &Locals<'a> {
        self.locals.get_or_init(|| self.text.definition().map_or_else(Locals::of_stub, Locals::of))
    }

    pub(super) fn block(&self, cursor: &mut Cursor<'_>) -> Result<Block> {
        Ok(Block::new(self.blocks.find(cursor, "%bb.")?.0))
    }

    pub(super) fn frame_index(&self, cursor: &mut Cursor<'_>) -> Result<i32> {
        if cursor.rest().starts_with("%fixed-stack.") {
            Ok(-1 - self.fixed_stack.find(cursor, "%fixed-stack.")?.0 as i32)
        } else {
            Ok(self.stack.find(cursor, "%stack.")?.0 as i32)
        }
    }

    pub(super) fn stack_object_text(&self, cursor: &mut Cursor<'_>) -> Result<String> {
        if cursor.rest().starts_with("%fixed-stack.") {
            let (place, _) = self.fixed_stack.find(cursor, "%fixed-stack.")?;
            return Ok(format!("%fixed-stack.{}", self.fixed_stack.0.len() - 1 - place));
        }
        let (place, name) = self.stack.find(cursor, "%stack.")?;
        Ok(format!("%stack.{place}{}{name}", if name.is_empty() { "" } else { "." }))
    }

    /// Reads `@name`, and gives the name as llc spells it, and its address space.
    pub(super) fn global<'t>(&self, cursor: &mut Cursor<'t>) -> Result<(Cow<'t, str>, u32)> {
        if !cursor.eat_prefix("@") {
            return Err(cursor.expected("a global, such as @name"));
        }
        let token = cursor.name()?;
        let space = match self.ir() {
            _ if self.is_as_printed() => Some(0),
            Some(ir) => ir.global_space(&unquoted(token)),
            None => self.text.module.names.contains_key(&unquoted(token)).then_some(0),
        };
        Ok((respelled(token), space.ok_or_else(|| not_in_ir("global", token))?))
    }

    /// Reads what follows `%ir.`.
    pub(super) fn ir_value<'t>(&self, cursor: &mut Cursor<'t>) -> Result<&'t str> {
        if self.is_as_printed() && cursor.rest().starts_with("<badref>") {
            return Ok(cursor.take("<badref>".len()));
        }
        let token = cursor.name()?;
        self.check_ir_value(token).map(|()| token)
    }

    pub(super) fn check_ir_value(&self, token: &str) -> Result<()> {
        self.check_local("value", token, Locals::has_value)
    }

    pub(super) fn check_ir_block(&self, token: &str) -> Result<()> {
        self.check_local("block", token, Locals::has_block)
    }

    fn check_local(
        &self,
        what: &str,
        token: &str,
        has: fn(&Locals<'a>, &str) -> bool,
    ) -> Result<()> {
        // The IR may leave the numbers of unnamed things unwritten, so the scan misses some.
        let is_trusted =
            self.is_as_printed() || (self.ir().is_some() && token.parse::<u32>().is_ok());
        if is_trusted || has(self.locals(), &unquoted(token)) {
            Ok(())
        } else {
            Err(not_in_ir(what, token))
        }
    }

    pub(super) fn space_of_ir_value(&self, token: &str) -> Option<u32> {
        if self.is_as_printed() { None } else { self.locals().space_of(&unquoted(token)) }
    }
}

fn not_in_ir(what: &str, token: &str) -> Fault {
    Fault::syntax(token, format!("the embedded IR has no {what} named '{}'", unquoted(token)))
}

/// Reads `$name`, which may be `$noreg`.
#[inline]
pub(super) fn named_register(cursor: &mut Cursor<'_>) -> Result<Reg> {
    if !cursor.eat_prefix("$") {
        return Err(cursor.expected("a physical register, such as $vgpr0"));
    }
    let start = *cursor;
    match cursor.register_name() {
        "" => Err(start.expected("a register's name")),
        "noreg" => Ok(Reg::None),
        name => PhysReg::from_name(name)
            .map(Reg::Physical)
            .ok_or_else(|| Fault::unknown("register", name)),
    }
}

pub(super) fn physical_register(cursor: &mut Cursor<'_>) -> Result<PhysReg> {
    let start = *cursor;
    named_register(cursor)?
        .as_physical()
        .ok_or_else(|| start.expected("a register other than $noreg"))
}

/// Reads a YAML scalar that holds one piece of the body's language.
pub(super) fn embedded<T>(
    node: &Node<'_>,
    read: impl FnOnce(&mut Cursor<'_>) -> Result<T>,
) -> Result<T> {
    let mut cursor = Cursor::new(node.text()?);
    let value = read(&mut cursor)?;
    if cursor.at_end() { Ok(value) } else { Err(cursor.expected("the end of the value")) }
}

impl Names for Scope<'_> {
    fn register(&self, node: &Node<'_>) -> Result<String> {
        Ok(embedded(node, named_register)?
            .as_physical()
            .map_or_else(String::new, |reg| format!("${reg}")))
    }

    fn reference(&self, node: &Node<'_>) -> Result<String> {
        embedded(node, |cursor| match cursor.bytes() {
            [b'%', b'b', ..] => Ok(format!("%bb.{}", self.block(cursor)?.index())),
            [b'%', ..] => self.stack_object_text(cursor),
            _ => self.metadata(cursor),
        })
    }

    fn release(&self) -> Release {
        self.text.module.release
    }

    fn unknown(&self, what: &str, name: &str) -> Result<()> {
        if !self.is_lenient() {
            return Err(Fault::unknown(what, name));
        }
        self.unknown_names.borrow_mut().insert(format!("{what} {name}"));
        Ok(())
    }

    fn is_lenient(&self) -> bool {
        self.reading != Reading::LikeLlc
    }

    fn entry_text(&self, key: &str) -> &str {
        yaml::entry_text(self.text.document().unwrap_or(""), key)
    }
}
