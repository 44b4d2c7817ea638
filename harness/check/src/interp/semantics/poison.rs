//! When an instruction's flags leave its result undefined, as in LLVM's language reference.

use super::operation::{Op, Operation, Type};
use super::term::{Expr, Term};
use difftest_mir::InstFlags;

impl Operation {
    /// `result` is what [`Operation::apply`] made of the operands.
    pub(crate) fn breaks<T: Term>(
        self,
        flags: InstFlags,
        [a, b, c, _]: [Expr<T>; 4],
        result: Expr<T>,
    ) -> Expr<T> {
        let wraps = |of: Type| {
            let (x, y) = (of.number(a), of.number(b));
            let exact = match self.op {
                Op::Add => x + y + c,
                Op::Sub => x - y - c,
                Op::Mul => x * y,
                Op::ShiftLeft => x << b,
                _ => return 0.into(),
            };
            of.saturate(exact).differs(exact)
        };
        let in_any_float = |test: fn(Expr<T>, _) -> Expr<T>| {
            // The second operand of these is an integer, and a class test is about such values.
            let count = match self.op {
                Op::Class => 0,
                Op::Ldexp => 1,
                _ => 3,
            };
            let floats = [a, b, c].into_iter().take(count).map(|it| (it, self.operands));
            let tests = floats.chain([(result, self.result)]);
            let tests = tests.filter_map(|(bits, of)| Some(test(bits, of.format()?)));
            tests.fold(0.into(), |any: Expr<T>, it| any | it)
        };
        let is_plain_integer =
            self.then.is_none() && self.operands == self.result && self.result.format().is_none();
        let broken = |flag: InstFlags| match flag {
            InstFlags::NNAN => in_any_float(Expr::is_nan),
            InstFlags::NINF => in_any_float(Expr::is_infinite),
            _ if !is_plain_integer => 0.into(),
            InstFlags::NUW => wraps(Type::Unsigned(self.result.bits())),
            InstFlags::NSW => wraps(Type::Signed(self.result.bits())),
            InstFlags::EXACT if self.op == Op::ShiftRight => a.low(b).differs(0),
            InstFlags::DISJOINT if self.op == Op::Or => (a & b).differs(0),
            InstFlags::SAMESIGN if self.op == Op::Compare => (a ^ b).bit(self.result.bits() - 1),
            _ => 0.into(),
        };
        flags.iter().fold(0.into(), |any: Expr<T>, flag| any | broken(flag))
    }
}
