//! Registers, subregister indices and register classes.

use crate::table::{array, bit_set, joined, number, numbers, rows, runs, words, write};

pub(crate) fn generate() {
    registers();
    subregisters();
    classes();
}

fn register_set(cell: &str) -> String {
    format!("RegSet(&[{}])", joined(runs(cell).map(|run| format!("{run:?}"))))
}

/// An `impl` with one constant for each name.
fn constants(type_name: &str, values: impl Iterator<Item = (String, String)>) -> String {
    let constant = |(name, value): (String, String)| {
        format!("pub const {}: Self = Self({value});\n", name.to_uppercase())
    };
    format!("impl {type_name} {{\n{}}}\n", values.map(constant).collect::<String>())
}

fn registers() {
    let mut named = rows::<2>("named-registers");
    named.sort();
    let sets = rows::<2>("register-sets");
    let [[_, all], [_, constant], masks @ ..] = &sets[..] else { panic!("sets are missing") };
    let mask = |[name, set]: &[String; 2]| format!("({name:?}, {})", register_set(set));
    let source = [
        array(
            "NAMED",
            "(&str, u32)",
            named.iter().map(|[name, code]| format!("({name:?}, {code})")),
        ),
        format!("static ALL: RegSet = {};\n", register_set(all)),
        format!("static CONSTANT: RegSet = {};\n", register_set(constant)),
        array("MASKS", "(&str, RegSet)", masks.iter().map(mask)),
        constants("PhysReg", named.iter().cloned().map(<(_, _)>::from)),
    ];
    write("registers.rs", source.concat());
}

fn subregisters() {
    let indices = rows::<3>("subregisters");
    let numbered = || indices.iter().zip(1u16..);
    let (mut by_place, mut by_name) = (vec![0; 64 * 64], numbered().collect::<Vec<_>>());
    for ([_, offset, size], index) in numbered() {
        by_place[number::<usize>(offset) / 16 * 64 + number::<usize>(size) / 16] = index;
    }
    by_name.sort();
    let short = numbered().filter(|([_, _, size], _)| number::<u32>(size) <= 64);
    let row = |[name, offset, size]: &[String; 3]| format!("({name:?}, {offset}, {size})");
    let index = |number: u16| format!("NonZeroU16::new({number}).unwrap()");
    let source = [
        array("INDICES", "(&str, u16, u16)", indices.iter().map(row)),
        array("BY_NAME", "u16", by_name.iter().map(|(_, index)| index.to_string())),
        words("BY_PLACE", &by_place),
        constants("SubReg", short.map(|([name, ..], number)| (name.clone(), index(number)))),
    ];
    write("subregisters.rs", source.concat());
}

fn classes() {
    let classes = rows::<8>("classes");
    let set = |cell: &str| bit_set(numbers(cell), classes.len());
    let columns = rows::<3>("subregisters").len();
    let mut part_of = vec![u16::MAX; classes.len() * columns];
    let mut bases = Vec::new();
    let mut infos = Vec::new();
    for (class, row) in classes.iter().enumerate() {
        let [name, bits, flags, allocatable, members, base_of, subclasses, parts] = row;
        for (part, indices) in parts.split(',').filter_map(|entry| entry.split_once('=')) {
            for index in numbers(indices) {
                part_of[class * columns + index - 1] = number(part);
            }
        }
        if !base_of.is_empty() {
            bases.push(format!("({}, RegClass({class}))", register_set(base_of)));
        }
        infos.push(format!(
            "ClassInfo {{ name: {:?}, llvm_name: {name:?}, bits: {bits}, flags: {flags}, \
             allocatable: {}, members: {}, subclasses: {} }}",
            name.to_lowercase(),
            allocatable == "1",
            register_set(members),
            set(subclasses),
        ));
    }
    let part = |[class, holders]: [String; 2]| {
        format!("Part {{ class: {:?}, holders: {} }}", class.parse::<u16>().ok(), set(&holders))
    };
    let mut by_name: Vec<usize> = (0..classes.len()).collect();
    by_name.sort_by_key(|&class| classes[class][0].to_lowercase());
    let names = classes.iter().enumerate().map(|(class, row)| (row[0].clone(), class.to_string()));
    // TableGen makes up the classes with these words in their names.
    let written = names.filter(|(name, _)| !name.contains("_with_") && !name.contains("_and_"));
    let source = [
        format!("type ClassSet = BitSet<{}>;\n", classes.len().div_ceil(64)),
        array("CLASSES", "ClassInfo", infos),
        array("BY_NAME", "u16", by_name.iter().map(usize::to_string)),
        array("BASES", "(RegSet, RegClass)", bases),
        array("PARTS", "Part", rows::<2>("class-parts").into_iter().map(part)),
        words("PART_OF", &part_of),
        constants("RegClass", written),
    ];
    write("classes.rs", source.concat());
}
