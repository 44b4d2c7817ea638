//! Instructions that no tables describe. Nothing about one can be proved, so none convicts.

use crate::doubt::Doubt;
use difftest_mir::{Function, Inst, Operand, print_inst};

/// Whether it has an opcode, a class or a flag of which only the name is known.
fn is_unknown(function: &Function, inst: Inst) -> bool {
    function.is_opaque(inst) || function[inst].annotations.unknown_flags.is_some()
}

/// Why the functions cannot be compared, if their unknown instructions are not the same.
pub(crate) fn change(before: &Function, after: &Function) -> Option<Doubt> {
    before.unknown_names().chain(after.unknown_names()).next()?;
    let unknown = |function: &Function| -> Vec<Inst> {
        function.all_insts().filter(|&inst| is_unknown(function, inst)).collect()
    };
    let (old, new) = (unknown(before), unknown(after));
    let alike =
        old.iter().zip(&new).take_while(|&(&a, &b)| is_same((before, a), (after, b))).count();
    let (what, function, inst) = match (old.get(alike), new.get(alike)) {
        (None, None) => return None,
        (Some(&gone), _) if old.len() > new.len() => ("is gone", before, gone),
        (_, Some(&added)) if old.len() < new.len() => ("is new", after, added),
        _ => ("has changed", after, new[alike]),
    };
    Some(Doubt::UnknownChanged(print_inst(function, inst), what))
}

fn is_same((before, old): (&Function, Inst), (after, new): (&Function, Inst)) -> bool {
    // Two texts may number their registers differently, and the trials compare the values.
    let is_same_register = |(a, b): (&Operand, &Operand)| match (a.as_virtual(), b.as_virtual()) {
        (Some(a), Some(b)) => {
            let maker =
                |function: &Function, reg| function.def(reg).map(|def| function[def].opcode);
            before[a].class == after[b].class && (a == b || maker(before, a) == maker(after, b))
        }
        _ => true,
    };
    let place =
        |function: &Function, inst| function.blocks().position(|it| it == function.block_of(inst));
    shape(before, old) == shape(after, new)
        && place(before, old) == place(after, new)
        && before[old].operands.iter().zip(&after[new].operands).all(is_same_register)
}

/// The text without kill flags, or the numbers of virtual registers.
pub(crate) fn shape(function: &Function, inst: Inst) -> String {
    let text = print_inst(function, inst).replace("killed ", "");
    text.split('%').map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit())).collect()
}
