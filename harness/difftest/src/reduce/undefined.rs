//! Keeping a reduction from giving a program undefined behaviour.
//!
//! llvm-reduce puts a constant in the place of what it removes. That is harmless in arithmetic, and
//! not in an address, a divisor or a loop's exit. A candidate may have no more of these than the
//! program that it was made from.

use std::collections::{HashMap, HashSet};

use difftest_system::pattern;

// A vector that is built lane by lane starts as poison, and a shuffle of one has it as its second.
pattern!(
    VECTOR_IDIOM = r"(?:insert(?:element|value) [^%@]*?[>}\]]|shufflevector .*>) (?:poison|undef),"
);
pattern!(UNDEFINED = r"\b(?:poison|undef|unreachable)\b|@llvm\.assume\(i1 false");
pattern!(CONSTANT_ADDRESS = r"\bnull\b|\binttoptr \(?i\d+ -?\d|x ptr[^>]*> zeroinitializer");
pattern!(ZERO_DIVISOR = r"= [su](?:div|rem) .*, (?:0|zeroinitializer|<.*\bi\d+ 0\b.*>)(?:,|$)");
pattern!(CONSTANT_BRANCH = r"^(?:br i1 (?:true|false)|switch i\d+ -?\d)");
pattern!(PRIVATE_POINTER = r", ptr addrspace\(5\) ");
pattern!(SUCCESSOR = r#"\blabel %("[^"]*"|[-\w.$]+)"#);
pattern!(LABEL = r#"^("[^"]*"|[-\w.$]+):"#);

/// How often a program has each thing that may be undefined.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hazards {
    counts: [usize; 5],
    /// The stores to the stack, if the program reads a stack object.
    initializers: Option<usize>,
}

impl Hazards {
    pub(super) fn of(ir: &str) -> Hazards {
        let lines: Vec<&str> = instructions(ir).collect();
        let sum = |count: &dyn Fn(&str) -> usize| lines.iter().map(|it| count(it)).sum();
        let counts = [
            sum(&|it| UNDEFINED.find_iter(&VECTOR_IDIOM.replace(it, "")).count()),
            sum(&|it| usize::from(!it.contains("= icmp ") && CONSTANT_ADDRESS.is_match(it))),
            sum(&|it| ZERO_DIVISOR.is_match(it).into()),
            sum(&|it| CONSTANT_BRANCH.is_match(it).into()),
            ir.split("\ndefine ").filter(|it| has_endless_loop(it)).count(),
        ];
        let private = |word| sum(&|it| (it.contains(word) && PRIVATE_POINTER.is_match(it)).into());
        let reads_stack = lines.iter().any(|it| it.contains("= alloca ")) && private("= load ") > 0;
        Hazards { counts, initializers: reads_stack.then(|| private("store ")) }
    }

    pub(super) fn are_within(&self, before: &Hazards) -> bool {
        self.counts.iter().zip(before.counts).all(|(&now, before)| now <= before)
            && self.initializers.is_none_or(|now| before.initializers.is_none_or(|it| now >= it))
    }
}

/// The instructions of a module, as LLVM prints them.
pub(super) fn instructions(ir: &str) -> impl Iterator<Item = &str> {
    let indented = ir.lines().filter_map(|line| line.strip_prefix("  "));
    indented.filter(|line| line.starts_with(|c: char| c == '%' || c.is_ascii_lowercase()))
}

/// Whether it has a block from which no way leads out of the function.
fn has_endless_loop(function: &str) -> bool {
    let (mut successors, mut block) = (HashMap::from([("", Vec::new())]), "");
    for line in function.lines().take_while(|line| *line != "}") {
        block = LABEL.captures(line).and_then(|it| it.get(1)).map_or(block, |it| it.as_str());
        let targets = SUCCESSOR.captures_iter(line).filter_map(|it| Some(it.get(1)?.as_str()));
        successors.entry(block).or_default().extend(targets);
    }
    let mut ending = HashSet::new();
    loop {
        let ends = |next: &[&str]| next.is_empty() || next.iter().any(|it| ending.contains(it));
        let found: HashSet<&str> =
            successors.iter().filter(|it| ends(it.1)).map(|it| *it.0).collect();
        if found.len() == ending.len() {
            return found.len() < successors.len();
        }
        ending = found;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROGRAM: &str = "
define void @f(ptr %p, i32 %x, i1 %c) {
entry:
  %slot = alloca i32, addrspace(5)
  store i32 %x, ptr addrspace(5) %slot
  br label %loop
loop:
  %old = load i32, ptr addrspace(5) %slot
  %q = udiv i32 %old, %x
  %v = insertelement <2 x i32> zeroinitializer, i32 %q, i32 0
  store <2 x i32> %v, ptr %p
  br i1 %c, label %loop, label %exit
exit:
  ret void
}";

    fn allows(from: &str, to: &str) -> bool {
        assert!(PROGRAM.contains(from));
        Hazards::of(&PROGRAM.replace(from, to)).are_within(&Hazards::of(PROGRAM))
    }

    #[test]
    fn what_is_undefined_is_refused() {
        assert!(!allows("%v, ptr %p", "%v, ptr null"));
        assert!(!allows("%old, %x", "%old, 0"));
        assert!(!allows("i32 %q,", "i32 poison,"));
        assert!(!allows("ret void", "unreachable"));
        assert!(!allows("br i1 %c", "br i1 true"));
        assert!(!allows("br i1 %c, label %loop, label %exit", "br label %loop"));
        assert!(!allows("  store i32 %x, ptr addrspace(5) %slot\n", ""));
    }

    #[test]
    fn a_constant_is_fine_elsewhere() {
        assert!(allows("%old, %x", "0, %x"));
        assert!(allows("zeroinitializer", "poison"));
        assert!(allows("br i1 %c, label %loop, label %exit", "br label %exit"));
    }
}
