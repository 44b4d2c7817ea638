//! Opcodes, their shapes and their operands.

use crate::name_hash::{SLOTS, slots};
use crate::table::{array, joined, number, rows, words, write};
use std::collections::HashMap;

pub(crate) fn generate() {
    let shapes = rows::<7>("shapes");
    let is_pseudo = |shape: u16| hex(&shapes[usize::from(shape)][0]) & 1 << 3 != 0;
    let (mut names, mut name, mut constants) = (String::new(), String::new(), String::new());
    let (mut entries, mut by_name) = (Vec::new(), vec![u16::MAX; SLOTS]);
    for ([shared, rest, shape, traits], opcode) in rows::<4>("opcodes").into_iter().zip(0u16..) {
        name.replace_range(number::<usize>(&shared).., &rest);
        let (start, shape) = (names.len(), number(&shape));
        entries.extend([start as u16, (start >> 16 << 8 | name.len()) as u16]);
        entries.extend([shape, number(&traits)]);
        names += &name;
        let free = slots(&name).find(|&slot| by_name[slot] == u16::MAX);
        by_name[free.expect("there are more slots than opcodes")] = opcode;
        if is_pseudo(shape) {
            constants += &format!("pub const {name}: Opcode = Opcode({opcode});\n");
        }
    }
    write("opcode-names", names);
    write("opcode-constants.rs", constants);
    let source = [
        "static NAMES: &str = include_str!(\"opcode-names\");\n".to_owned(),
        words("ENTRIES", &entries),
        words("OPCODES_BY_NAME", &by_name),
        array("TRAITS", "Traits", rows::<1>("traits").iter().map(|[row]| traits(row))),
        shape_statics(&shapes),
    ];
    write("opcodes.rs", source.concat());
}

fn hex(cell: &str) -> u128 {
    u128::from_str_radix(cell, 16).expect("flags are hexadecimal")
}

fn traits(row: &str) -> String {
    let values: HashMap<&str, &str> = row.split(' ').filter_map(|it| it.split_once('=')).collect();
    let value = |key: &str| values.get(key).copied().unwrap_or("0");
    // In the order of `Relation`.
    let relations = ["Reversed", "E32", "E64", "EarlyClobber", "ScalarAddress"];
    format!(
        "Traits {{ related: {:?}, lacking: {}, zeroing: {}, narrow_bus: {} }}",
        relations.map(|key| values.get(key).map(|distance| number::<i32>(distance))),
        value("lacking"),
        value("zeroing"),
        value("narrow_bus") == "1",
    )
}

/// Lists laid end to end, each distinct one once. Spans into it need no relocation at start-up.
#[derive(Default)]
struct Pool<'a> {
    items: Vec<&'a str>,
    spans: HashMap<&'a str, String>,
}

impl<'a> Pool<'a> {
    fn span(&mut self, list: &'a str) -> String {
        let span = self.spans.entry(list).or_insert_with(|| {
            let start = self.items.len();
            self.items.extend(list.split_whitespace());
            format!("{start}..{}", self.items.len())
        });
        span.clone()
    }
}

fn shape_statics(shapes: &[[String; 7]]) -> String {
    let (mut operands, mut registers) = (Pool::default(), Pool::default());
    let mut rows_out = Vec::new();
    for [flags, target_flags, bytes, defs, explicit, implicit_defs, implicit_uses] in shapes {
        rows_out.push(format!(
            "Shape {{ flags: {}, bytes: {bytes}, defs: {defs}, operands: {}, \
             implicit_defs: {}, implicit_uses: {} }}",
            hex(flags) | hex(target_flags) << 64,
            operands.span(explicit),
            registers.span(implicit_defs),
            registers.span(implicit_uses),
        ));
    }
    let distinct = rows::<5>("operands").into_iter().enumerate();
    [
        distinct.map(|(n, row)| format!("const O{n}: OperandInfo = {};\n", operand(row))).collect(),
        array("SHAPES", "Shape", rows_out),
        array("OPERANDS", "OperandInfo", operands.items.iter().map(|n| format!("O{n}"))),
        array("IMPLICIT", "PhysReg", registers.items.iter().map(|code| format!("PhysReg({code})"))),
    ]
    .concat()
}

fn operand([name, kind, classes, tied_to, early_clobber]: [String; 5]) -> String {
    let optional = |cell: &str, value: String| match cell {
        "" => "None".to_owned(),
        _ => format!("Some({value})"),
    };
    format!(
        "OperandInfo {{ name: {}, kind: OperandKind::from_llvm({kind}), classes: {}, \
         tied_to: {}, early_clobber: {} }}",
        optional(&name, format!("crate::OperandName::{name}")),
        optional(&classes, format!("[{}]", joined(classes.split(' ')))),
        optional(&tied_to, tied_to.clone()),
        early_clobber == "1",
    )
}
