//! A copy of a REG_SEQUENCE to AGPRs becomes a REG_SEQUENCE that writes each AGPR the short way.
//!
//! ```text
//! %0:vgpr_32 = V_MOV_B32_e32 0                       %4:agpr_32 = V_ACCVGPR_WRITE_B32_e64 0
//! %2:vreg_64 = REG_SEQUENCE %0, sub0, %1, sub1  =>   %3:areg_64 = REG_SEQUENCE %4, sub0, %1, sub1
//! %3:areg_64 = COPY %2
//! ```
//!
//! An inline constant is written directly. A register of another file than the old REG_SEQUENCE
//! goes through that file, once for all the places that it fills.

use crate::legality::check_lanes_agree;
use crate::moves::{self, Piece};
use crate::pass::{Folded, Pass, require};
use crate::rewrite::{build_move, clear_kill_flag};
use crate::steps::{Departure, Rule};
use difftest_amdgpu::{RegClass, RegFile, SubReg, ValueType, op};
use difftest_mir::{Inst, Operand, Position, Reg, RegFlags, RegOperand, VReg};
use rustc_hash::FxHashMap;

/// How one input gets into the new REG_SEQUENCE.
#[derive(Clone, Copy)]
enum Route {
    Constant(i64),
    Through(RegClass),
    Direct,
}

pub(crate) fn fold(pass: &mut Pass, copy: Inst) -> Option<Folded> {
    let func = &*pass.func;
    let (source, result) = (moves::copied(func, copy)?, moves::result(func, copy)?);
    require(pass.is_in(RegFile::Agpr, result))?;
    let sequence = moves::def_of(func, source)?;
    let pieces = moves::pieces(func, sequence)?;
    let (old_class, new_class) = (func.class_of(source.reg)?, func[result].class?);
    // With nothing to gain, this would only clone the REG_SEQUENCE in another class.
    require(pieces.iter().any(|piece| is_gain(pass, piece, new_class)))?;
    pass.depart_if(source.sub.is_some(), Departure::AgprCopyIgnoresSubreg)?;
    for piece in &pieces {
        check_lanes_agree(pass, piece.input, sequence, copy)?;
    }
    let routes = pieces.iter().map(|piece| route(pass, piece, old_class, new_class));
    let routes: Vec<Route> = routes.collect::<Option<_>>()?;

    pass.func.truncate_operands(copy, 1);
    pass.func.set_opcode(copy, op::REG_SEQUENCE);
    let mut staged: FxHashMap<(Reg, Option<SubReg>), VReg> = FxHashMap::default();
    for (piece, route) in pieces.into_iter().zip(routes) {
        let (func, here) = (&mut *pass.func, Position::Before(copy));
        let input = piece.input.without(RegFlags::KILL);
        let operand = match route {
            Route::Constant(value) => {
                let write = (op::V_ACCVGPR_WRITE_B32_e64, RegClass::AGPR_32);
                RegOperand::read(build_move(func, here, copy, write, Operand::Imm(value)))
            }
            Route::Through(class) => {
                let stage = || build_move(func, here, copy, (op::COPY, class), input);
                RegOperand::read(*staged.entry((input.reg, input.sub)).or_insert_with(stage))
            }
            Route::Direct => {
                staged.get(&(input.reg, input.sub)).map_or(input, |&it| RegOperand::read(it))
            }
        };
        func.push_operand(copy, operand);
        func.push_operand(copy, Operand::Imm(piece.index.number()));
        if !matches!(route, Route::Constant(_)) {
            clear_kill_flag(func, piece.slot);
            pass.extended.add(input.reg, Departure::AgprCopyStaleKill);
        }
    }
    pass.folded(Rule::AgprCopy)
}

fn inline_constant(pass: &Pass, piece: &Piece, new_class: RegClass) -> Option<i64> {
    let value = pass.func[moves::origin(pass.func, piece.slot, &pass.budget)].as_imm()?;
    pass.registers().subclass_with_part_in(new_class, piece.index, RegClass::AGPR_32)?;
    Some(value).filter(|&value| ValueType::I32.is_inline(value, pass.subtarget()))
}

/// Whether the input is a constant, or a whole register that does not come from AGPRs anyway.
fn is_gain(pass: &Pass, piece: &Piece, new_class: RegClass) -> bool {
    let func = &*pass.func;
    let origin =
        func[moves::origin(func, piece.slot, &pass.budget)].as_reg().unwrap_or(piece.input);
    let fits =
        |class| pass.registers().subclass_with_part_in(new_class, piece.index, class).is_some();
    inline_constant(pass, piece, new_class).is_some()
        || piece.input.sub.is_none() && !func.class_of(origin.reg).is_some_and(fits)
}

fn route(pass: &Pass, piece: &Piece, old_class: RegClass, new_class: RegClass) -> Option<Route> {
    if let Some(value) = inline_constant(pass, piece, new_class) {
        return Some(Route::Constant(value));
    }
    piece.input.reg.as_virtual()?;
    // Only an earlier copy that ignored its subregister leaves a piece outside its tuple.
    let staging =
        pass.llc_dies_without(old_class.part(piece.index), Departure::AgprCopyIgnoresSubreg)?;
    let is_there = staging.includes(moves::class_read(pass.func, piece.input)?);
    Some(if is_there { Route::Direct } else { Route::Through(staging) })
}
