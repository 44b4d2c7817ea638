//! Seeded properties: what is printed reads back, and no text makes the parser panic.

use difftest_amdgpu::{Opcode, PhysReg, RegClass, SubReg, Subtarget};
use difftest_mir::{
    Block, Function, InstFlags, Instruction, LiveIn, Module, Operand, Position, ReadOptions,
    Reading, RegFlags, RegOperand, Style, Successor, VReg, print_function,
};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use crate::{SAMPLES, read_all};

const GPU: &str = "gfx900";

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(22), failure_persistence: None, ..Config::default() }
}

/// An opcode, its flags, and the choices that make up its operands.
type Recipe = (Index, u32, Vec<(u8, Index, i64)>);

fn recipes() -> impl Strategy<Value = Vec<Vec<Recipe>>> {
    let recipe =
        (any::<Index>(), any::<u32>(), prop::collection::vec(any::<(u8, Index, i64)>(), 8));
    prop::collection::vec(prop::collection::vec(recipe, 0..6), 1..4)
}

fn pick<T>(index: Index, items: impl Iterator<Item = T>) -> T {
    let mut items: Vec<T> = items.collect();
    items.swap_remove(index.index(items.len()))
}

fn build(name: String, recipes: &[Vec<Recipe>]) -> Function {
    let mut function = Function::new(name, Subtarget::new("amdgcn", GPU, ""));
    function.add_stack_object(8, 4);
    function.add_vreg(RegClass::SREG_64);
    let blocks: Vec<Block> = recipes.iter().map(|_| function.add_block()).collect();
    for (&block, recipes) in blocks.iter().zip(recipes) {
        for recipe in recipes {
            let instruction = instruction(&mut function, &blocks, recipe);
            function.insert(Position::End(block), instruction);
        }
        let Some((index, bits, _)) = recipes.first() else { continue };
        function[block]
            .successors
            .push(Successor { block: *index.get(&blocks), probability: Some(1 << 31) });
        let lanes = (bits % 2 == 0).then_some(u64::from(*bits));
        function[block].live_ins.push(LiveIn { reg: pick(*index, PhysReg::all()), lanes });
    }
    function
}

fn instruction(
    function: &mut Function,
    blocks: &[Block],
    (opcode, flags, choices): &Recipe,
) -> Instruction {
    let opcode = Opcode::all().nth(opcode.index(Opcode::all().len())).unwrap();
    let vregs: Vec<VReg> = function.vregs().collect();
    let choices = choices.iter().cycle().zip(opcode.operands()).enumerate();
    let operands = choices.map(|(position, (&(kind, index, number), info))| {
        let flags = RegFlags::from_bits_truncate(number as u16);
        if position < opcode.def_count() {
            let class = pick(index, RegClass::all().filter(|class| class.is_allocatable()));
            return RegOperand::write(function.add_vreg(class)).with(flags & RegFlags::DEAD).into();
        }
        let read = |reg: RegOperand| reg.with(flags & (RegFlags::KILL | RegFlags::UNDEF)).into();
        match if info.tied_to.is_some() { 0 } else { kind % 6 } {
            0 => read(RegOperand::read(*index.get(&vregs))),
            1 => read(
                RegOperand::read(*index.get(&vregs)).with_sub(Some(pick(index, SubReg::all()))),
            ),
            2 => read(RegOperand::read(PhysReg::all().nth(index.index(3000)).unwrap())),
            3 => Operand::FrameIndex(0),
            4 => Operand::Block(*index.get(blocks)),
            _ => Operand::Imm(number),
        }
    });
    let mut instruction = Instruction::new(opcode, operands.collect::<Vec<_>>());
    instruction.flags = InstFlags::from_bits_truncate(*flags) - InstFlags::INSIDE_BUNDLE;
    instruction
}

fn reread(function: &Function, style: Style) -> Function {
    let text = print_function(function, style);
    read_all(&text, GPU, Reading::LikeLlc)
        .unwrap_or_else(|error| panic!("{error}\n{text}"))
        .remove(0)
}

/// Cuts, repeats or inserts text somewhere.
fn damage(text: &str, (at, length, insert): &(Index, usize, String)) -> String {
    let boundary = |at: usize| {
        (at..).find(|&at| at >= text.len() || text.is_char_boundary(at)).unwrap().min(text.len())
    };
    let start = boundary(at.index(text.len()));
    let end = boundary(start + length / 2);
    let (head, tail) = if length % 2 == 0 { (start, end) } else { (end, start) };
    [&text[..head], insert, &text[tail..]].concat()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_printed_function_reads_back_the_same(name in "\\PC{1,8}", recipes in recipes()) {
        let function = build(name, &recipes);
        let again = reread(&function, Style::Full);
        prop_assert_eq!(&again.name, &function.name);
        prop_assert_eq!(&again.properties, &function.properties);
        for (ours, theirs) in function.all_insts().zip(again.all_insts()) {
            let (ours, theirs) = (&function[ours], &again[theirs]);
            prop_assert_eq!((ours.opcode, ours.flags), (theirs.opcode, theirs.flags));
            // The reader marks the uses of debug instructions, and a delay has only 11 bits.
            if !ours.opcode.is_debug() && ours.opcode.name() != "S_DELAY_ALU" {
                prop_assert_eq!(&ours.operands, &theirs.operands);
            }
        }
        prop_assert_eq!(print_function(&again, Style::Full), print_function(&function, Style::Full));
    }

    #[test]
    fn the_minimal_form_loses_only_register_numbers(recipes in recipes()) {
        let function = build("f".into(), &recipes);
        let without_numbers = |function: &Function| {
            let text = print_function(function, Style::Full);
            let body = text.split_once("body:").unwrap().1;
            body.split('%').map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_digit())).collect::<String>()
        };
        prop_assert_eq!(without_numbers(&reread(&function, Style::Minimal)), without_numbers(&function));
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn damaged_text_is_refused_in_place_or_else_prints_and_reads_back(
        sample in prop::sample::select(&SAMPLES[..]),
        damages in prop::collection::vec((any::<Index>(), 0..24usize, "[-%$@!&<>(){}\\[\\]:,.='\"`|#;/*\\\\ \n09aé]{0,2}"), 1..4),
    ) {
        let source = damages.iter().fold(sample.to_owned(), |text, change| damage(&text, change));
        let Ok(module) = Module::parse(&source) else { return Ok(()) };
        for text in module.functions() {
            match text.parse(&ReadOptions { cpu: GPU, ..ReadOptions::default() }) {
                // The IR is not judged, so damage there can reach the output.
                Ok(_) if module.ir_text() != Module::parse(sample).unwrap().ir_text() => {}
                Ok(function) => {
                    let printed = print_function(&function, Style::Full);
                    let again = read_all(&printed, GPU, Reading::AsPrinted);
                    prop_assert!(again.is_ok(), "{:?}\n{printed}", again.err());
                }
                Err(error) => prop_assert!(source.get(error.span).is_some_and(|text| !text.contains('\n'))),
            }
        }
    }
}
