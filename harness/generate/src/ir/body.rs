//! A function under construction: its arguments, its values, and the memory that it may use.
//!
//! Every value dominates the place where the next instruction goes. Each lane has memory of its
//! own to write, so no two race.

use std::collections::BTreeSet;

use super::types::Type;
use crate::random::Random;

/// Every calling convention passes these in registers, and so many of them.
const ARGUMENT_TYPES: [&str; 8] = ["i16", "i32", "i64", "f16", "f32", "f64", "v2i16", "v2f16"];
const MAX_ARGUMENTS: usize = 8;
/// Each side of the offsets that the GPUs encode. A lane's part of global memory holds them all.
const FAR_OFFSETS: [u32; 7] = [252, 1020, 1024, 2044, 2048, 4092, 4096];
const LANE_BYTES: u32 = 8192;
const LANE_BYTES_OF_LDS: u32 = 64;

#[derive(Clone)]
pub(super) struct Value {
    pub name: String,
    pub kind: String,
    pub is_used: bool,
}

#[derive(Default)]
pub(super) struct Body {
    /// A kernel's arguments are all uniform.
    pub is_kernel: bool,
    pub arguments: Vec<String>,
    pub declarations: BTreeSet<String>,
    /// What has to be in the entry block, before all of `code`.
    pub prologue: String,
    pub code: String,
    pub values: Vec<Value>,
    /// The arguments that are the same in every lane, with their types.
    uniforms: Vec<(String, String)>,
    bases: BTreeSet<String>,
    names: u32,
    /// How much of the memory for results is taken.
    stored: u32,
}

impl Body {
    pub(super) fn new(is_kernel: bool) -> Body {
        Body { is_kernel, ..Body::default() }
    }

    pub(super) fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub(super) fn emit(&mut self, instruction: &str) {
        self.code += &format!("  {instruction}\n");
    }

    /// Emits an instruction that has a result, and returns its name.
    pub(super) fn define(&mut self, instruction: &str) -> String {
        let name = self.fresh("%v");
        self.emit(&format!("{name} = {instruction}"));
        name
    }

    /// Makes a value available to later instructions.
    pub(super) fn offer(&mut self, name: &str, kind: &str) {
        self.values.push(Value { name: name.to_owned(), kind: kind.to_owned(), is_used: false });
    }

    pub(super) fn operand(&mut self, kind: &str, random: &mut Random) -> String {
        match random.below(10) {
            _ if kind == "i1" => self.variable(kind, random),
            0..3 => Type::named(kind).constant(random),
            3 => self.uniform(kind, random),
            _ => self.variable(kind, random),
        }
    }

    /// Most often the latest of its type, so that chains form.
    pub(super) fn variable(&mut self, kind: &str, random: &mut Random) -> String {
        let fitting: Vec<usize> =
            (0..self.values.len()).filter(|&at| self.values[at].kind == kind).collect();
        let unused = fitting.iter().copied().rfind(|&at| !self.values[at].is_used);
        let old = unused
            .filter(|_| random.percent(80))
            .or_else(|| random.pick(&fitting).filter(|_| random.percent(60)));
        let at = old.unwrap_or_else(|| {
            let name = self.source(kind, random);
            self.offer(&name, kind);
            self.values.len() - 1
        });
        self.values[at].is_used = true;
        self.values[at].name.clone()
    }

    pub(super) fn uniform(&mut self, kind: &str, random: &mut Random) -> String {
        if !self.can_pass(kind) || random.percent(30) {
            let old = self.uniforms.iter().rfind(|it| it.1 == kind).map(|it| it.0.clone());
            return old.unwrap_or_else(|| Type::named(kind).constant(random));
        }
        let name = self.fresh("%s");
        self.add_argument(kind, &name, true);
        self.uniforms.push((name.clone(), kind.to_owned()));
        name
    }

    /// A new value that differs from lane to lane.
    fn source(&mut self, kind: &str, random: &mut Random) -> String {
        if kind == "i1" {
            let left = if random.percent(30) {
                self.uniform("i32", random)
            } else {
                self.variable("i32", random)
            };
            let (right, test) =
                (Type::named("i32").constant(random), random.one_of(["eq", "ult", "sgt"]));
            return self.define(&format!("icmp {test} i32 {left}, {right}"));
        }
        if self.is_kernel || !self.can_pass(kind) {
            let address = self.address("p1", random);
            return self.define(&format!(
                "load {}, ptr addrspace(1) {address}, align 4",
                Type::named(kind)
            ));
        }
        let name = self.fresh("%a");
        self.add_argument(kind, &name, false);
        name
    }

    fn can_pass(&self, kind: &str) -> bool {
        ARGUMENT_TYPES.contains(&kind) && self.arguments.len() < MAX_ARGUMENTS
    }

    fn add_argument(&mut self, kind: &str, name: &str, is_uniform: bool) {
        let attribute = if is_uniform && !self.is_kernel { " inreg" } else { "" };
        self.arguments.push(format!("{}{attribute} {name}", Type::named(kind)));
    }

    /// A multiple of 4 in the address space of `kind`, most often next to the others.
    pub(super) fn address(&mut self, kind: &str, random: &mut Random) -> String {
        let mut base = self.base(kind, &format!("%{kind}"));
        if kind == "p8" {
            return base;
        }
        let pointer = Type::named(kind);
        if random.percent(15) {
            let index = self.variable("i32", random);
            let index = self.define(&format!("and i32 {index}, 1"));
            base = self.define(&format!("getelementptr i32, {pointer} {base}, i32 {index}"));
        }
        let is_far = !["p3", "p5"].contains(&kind) && random.percent(15);
        let offset = if is_far { random.one_of(FAR_OFFSETS) } else { 4 * random.below(6) };
        self.define(&format!("getelementptr inbounds i8, {pointer} {base}, i32 {offset}"))
    }

    /// The start of this lane's memory, or of what all lanes only read.
    fn base(&mut self, kind: &str, name: &str) -> String {
        if !self.bases.insert(name.to_owned()) {
            return name.to_owned();
        }
        let is_shared = ["p4", "p8"].contains(&kind);
        if kind == "p5" {
            self.prologue += &format!(
                "  {name} = alloca [8 x i32], align 4, addrspace(5)\n  \
                 store <8 x i32> zeroinitializer, ptr addrspace(5) {name}, align 4\n"
            );
        } else if is_shared || !self.is_kernel {
            self.add_argument(kind, name, is_shared);
        } else {
            let (pointer, all) = (Type::named(kind), format!("{name}.all"));
            let bytes = if kind == "p3" { LANE_BYTES_OF_LDS } else { LANE_BYTES };
            self.add_argument(kind, &all, true);
            self.declarations.insert("declare i32 @llvm.amdgcn.workitem.id.x()".to_owned());
            self.prologue += &format!(
                "  {name}.lane = call i32 @llvm.amdgcn.workitem.id.x()\n  \
                 {name} = getelementptr inbounds [{bytes} x i8], {pointer} {all}, i32 {name}.lane\n"
            );
        }
        name.to_owned()
    }

    /// Takes the values from `first` on out of reach, and stores those that nothing has used.
    pub(super) fn retire(&mut self, first: usize) {
        for Value { mut name, mut kind, .. } in
            self.values.split_off(first).into_iter().filter(|it| !it.is_used)
        {
            if kind == "i1" {
                (name, kind) = (self.define(&format!("zext i1 {name} to i32")), "i32".to_owned());
            }
            let (kind, out, offset) = (Type::named(&kind), self.base("p1", "%out"), self.stored);
            let place = self.define(&format!(
                "getelementptr inbounds i8, ptr addrspace(1) {out}, i32 {offset}"
            ));
            self.emit(&format!("store {kind} {name}, ptr addrspace(1) {place}, align 4"));
            self.stored += kind.bytes().next_multiple_of(4);
        }
    }
}
