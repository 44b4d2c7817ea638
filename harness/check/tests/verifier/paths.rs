//! Dominance and kill flags on random graphs, against a search of all paths.

use difftest_amdgpu::{RegClass, Subtarget, op};
use difftest_check::{Rule, verify};
use difftest_mir::{Function, Instruction, Operand, Position, RegFlags, RegOperand, Successor};

use crate::support::Random;

/// One register, defined at the start of `home` and read at most once in each block.
#[derive(Debug)]
struct Graph {
    successors: Vec<Vec<usize>>,
    home: usize,
    /// Each block that reads it, and whether that kills it.
    reads: Vec<(usize, bool)>,
}

impl Graph {
    fn random(random: &mut Random) -> Graph {
        let count = 2 + random.below(11);
        let back_edges = random.below(3);
        let mut successors = vec![Vec::new(); count];
        for (block, successors) in successors.iter_mut().enumerate().take(count - 1) {
            for _ in 0..1 + random.below(3) {
                let goes_back = random.below(8) < back_edges;
                let ahead = 1 + random.below((count - 1 - block).min(4));
                let next = if goes_back { random.below(block + 1) } else { block + ahead };
                if !successors.contains(&next) {
                    successors.push(next);
                }
            }
        }
        let home = random.below(count.min(3));
        let reads = (home..count).map(|block| (block, random.below(6)));
        let reads = reads.filter(|it| it.1 < 2).map(|(block, roll)| (block, roll == 0)).collect();
        Graph { successors, home, reads }
    }

    fn function(&self) -> Function {
        let mut function = Function::new("f", Subtarget::new("amdgcn", "gfx900", ""));
        let blocks = Vec::from_iter(self.successors.iter().map(|_| function.add_block()));
        for (&block, successors) in blocks.iter().zip(&self.successors) {
            let edge = |&next: &usize| Successor { block: blocks[next], probability: None };
            function[block].successors = successors.iter().map(edge).collect();
        }
        let reg = function.add_vreg(RegClass::SREG_32);
        let def = Instruction::new(op::IMPLICIT_DEF, [RegOperand::write(reg).into()]);
        function.insert(Position::End(blocks[self.home]), def);
        for &(block, kills) in &self.reads {
            let mut flags = RegFlags::IMPLICIT;
            flags.set(RegFlags::KILL, kills);
            let operands = [Operand::Imm(0), RegOperand::read(reg).with(flags).into()];
            function.insert(Position::End(blocks[block]), Instruction::new(op::S_NOP, operands));
        }
        // An indirect jump can have any successors.
        let address = RegOperand::read(function.add_vreg(RegClass::SREG_64)).with(RegFlags::UNDEF);
        for block in blocks {
            function
                .insert(Position::End(block), Instruction::new(op::S_SETPC_B64, [address.into()]));
        }
        function
    }

    fn reached(&self, from: &[usize], avoiding: Option<usize>) -> Vec<usize> {
        let (mut reached, mut pending) = (Vec::new(), from.to_vec());
        while let Some(block) = pending.pop() {
            if Some(block) != avoiding && !reached.contains(&block) {
                reached.push(block);
                pending.extend(&self.successors[block]);
            }
        }
        reached
    }

    fn expected(&self) -> Option<Rule> {
        let is_read_from = |start: &[usize]| {
            let reached = self.reached(start, Some(self.home));
            self.reads.iter().any(|(block, _)| reached.contains(block))
        };
        let reachable = self.reached(&[0], None);
        let mut kills =
            self.reads.iter().filter(|(block, kills)| *kills && reachable.contains(block));
        if is_read_from(&[0]) {
            Some(Rule::Dominance)
        } else {
            kills.any(|&(block, _)| is_read_from(&self.successors[block])).then_some(Rule::KillFlag)
        }
    }
}

#[test]
fn agrees_with_a_search_of_all_paths() {
    let mut random = Random(1);
    let mut seen = Vec::new();
    for _ in 0..6_000 {
        let graph = Graph::random(&mut random);
        let found = verify(&graph.function()).first().map(|fault| fault.rule);
        assert_eq!(found, graph.expected(), "{graph:?}");
        seen.push(found);
    }
    for outcome in [None, Some(Rule::Dominance), Some(Rule::KillFlag)] {
        assert!(seen.iter().filter(|&&it| it == outcome).count() > 600);
    }
}

#[test]
fn a_long_chain_of_blocks_needs_no_deep_stack() {
    let count = 50_000;
    let successors = (0..count).map(|block| vec![if block + 1 < count { block + 1 } else { 1 }]);
    let graph = Graph { successors: successors.collect(), home: 0, reads: vec![(count / 2, true)] };
    assert_eq!(verify(&graph.function())[0].rule, Rule::KillFlag);
}
