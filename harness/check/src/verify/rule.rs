//! The rules, each with a name and a message that stay the same from one version to the next.

macro_rules! rules {
    ($($rule:ident, $name:literal, $message:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = $message] $rule,)*
        }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$rule,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$rule => $name,)*
                }
            }

            /// The cause of a fault, free of anything particular to one function.
            pub fn message(self) -> &'static str {
                match self {
                    $(Self::$rule => $message,)*
                }
            }
        }
    };
}

// A new rule goes last, since callers may have cast these to numbers.
rules! {
    SingleDefinition, "single-definition", "a register is not defined once and whole";
    Undefined, "undefined", "a register is read but never defined";
    Dominance, "dominance", "a definition does not dominate its use";
    KillFlag, "kill-flag", "a killed register is read again";
    DeadFlag, "dead-flag", "a dead register is read";
    UndefinedPhysical, "undefined-physical", "a physical register is read while it holds no value";
    PhiPlacement, "phi-placement", "a PHI follows another kind of instruction";
    PhiInputs, "phi-inputs", "the inputs of a PHI do not match the predecessors";
    Terminators, "terminators", "an ordinary instruction follows a terminator";
    Successors, "successors", "the successors of a block do not match its branches";
    CallFrame, "call-frame", "call frames are not opened and closed in turn";
    OperandCount, "operand-count", "an instruction has the wrong number of operands";
    OperandKind, "operand-kind", "an operand is of the wrong kind";
    OperandFlags, "operand-flags", "an operand has a flag that cannot apply to it";
    ImplicitOperand, "implicit-operand", "an implicit operand is missing";
    Tie, "tie", "operands are not tied as the opcode requires";
    EarlyClobber, "early-clobber", "an early-clobber result is not kept apart from the sources";
    RegisterClass, "register-class", "a register is of the wrong class for its operand";
    Allocatable, "allocatable", "a virtual register has a class that cannot be allocated";
    Subregister, "subregister", "a register has no such subregister";
    Alignment, "alignment", "a vector tuple may start at an odd register";
    CopySource, "copy-source", "a copy's source is not a register";
    CopySize, "copy-size", "a copy's source and result differ in size";
    CopyToScalar, "copy-to-scalar", "a vector register is copied to a scalar one";
    SubregisterIndex, "subregister-index", "a subregister index does not fit the result";
    Literal, "literal", "a constant cannot be encoded in its operand";
    LiteralCount, "literal-count", "an instruction has more than one literal";
    ConstantBus, "constant-bus", "an instruction reads too many scalar values";
    Sdwa, "sdwa", "an SDWA instruction has an operand that this GPU does not take";
    Agpr, "agpr", "AGPRs are used in a way that this GPU does not allow";
    NoAgprs, "no-agprs", "this GPU has no AGPRs";
    Modifier, "modifier", "a modifier is not allowed on its operand";
    DivScale, "div-scale", "V_DIV_SCALE scales neither its numerator nor its denominator";
    Opcode, "opcode", "this GPU has no such instruction";
    Dpp, "dpp", "a DPP instruction has an operand that this GPU does not take";
}

/// What has to be known for a rule to be applied.
pub(super) enum Basis {
    /// The instruction at fault.
    Instruction,
    /// That, and what the GPU can encode.
    Gpu,
    /// Which of all the function's instructions branch, or open a call frame.
    Function,
}

impl Rule {
    pub(super) fn basis(self) -> Basis {
        use Rule::*;
        match self {
            Successors | CallFrame => Basis::Function,
            RegisterClass | Alignment | Literal | LiteralCount | ConstantBus | Sdwa | Dpp
            | Agpr | NoAgprs | Modifier | Opcode => Basis::Gpu,
            _ => Basis::Instruction,
        }
    }
}
