use difftest_mir::{Function, Module, ReadOptions, Reading};

/// Reads a body as a pass printed it. It may leave out the first block's header.
pub(crate) fn function(gpu: &str, body: &str) -> Function {
    let mut text = "name: f\ntracksRegLiveness: true\nisSSA: true\n".to_owned();
    text += "stack:\n  - { id: 0, size: 4, alignment: 4 }\nbody: |\n";
    if !body.trim_start().starts_with("bb.0") {
        text += "  bb.0:\n";
    }
    for line in body.lines().map(str::trim) {
        text += &format!("{}{line}\n", if line.starts_with("bb.") { "  " } else { "    " });
    }
    read(&text, &ReadOptions { cpu: gpu, ..ReadOptions::default() })
        .unwrap_or_else(|message| panic!("{message}\n{text}"))
}

pub(crate) fn read(document: &str, options: &ReadOptions) -> Result<Function, String> {
    let options = ReadOptions { reading: Reading::AsPrinted, ..*options };
    let module = Module::parse(document).map_err(|error| error.message)?;
    module.functions().next().unwrap().parse(&options).map_err(|error| error.message)
}

/// The two texts that `<<first|second>>` stands for, wherever it occurs.
pub(crate) fn alternatives(text: &str) -> [String; 2] {
    let mut parts = text.split("<<");
    let start = parts.next().unwrap();
    let mut both = [start.to_owned(), start.to_owned()];
    for part in parts {
        let (choice, rest) = part.split_once(">>").unwrap();
        let (first, second) = choice.split_once('|').unwrap();
        both[0] += &format!("{first}{rest}");
        both[1] += &format!("{second}{rest}");
    }
    both
}

/// SplitMix64.
pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % limit as u64) as usize
    }

    pub(crate) fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items = Vec::from_iter(items);
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len())))
    }
}
