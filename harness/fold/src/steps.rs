//! The name of every rule, guard and departure. `config/difftest.toml` refers to the departures.

use std::fmt;

/// A rule, a guard or a departure.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Step {
    pub(crate) kind: StepKind,
    pub(crate) number: u8,
}

/// What sort of decision a [`Step`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StepKind {
    /// A fold that was made.
    Rule,
    /// A reason for which a fold was not made, here and in llc.
    Guard,
    /// A place where this pass does otherwise than llc, because llc is wrong there.
    Departure,
}

impl Step {
    /// Every rule, then every guard, then every departure.
    pub fn all() -> impl Iterator<Item = Self> {
        [StepKind::Rule, StepKind::Guard, StepKind::Departure].into_iter().flat_map(|kind| {
            (0..CATALOGUE[kind as usize].len() as u8).map(move |number| Self { kind, number })
        })
    }

    /// Whether it is a rule, a guard or a departure.
    pub fn kind(self) -> StepKind {
        self.kind
    }

    /// In lower case with hyphens. A departure has the name of llc's fault.
    pub fn name(self) -> &'static str {
        CATALOGUE[self.kind as usize][usize::from(self.number)].0
    }

    /// One sentence. For a departure, it says what this pass does.
    pub fn description(self) -> &'static str {
        CATALOGUE[self.kind as usize][usize::from(self.number)].1.trim()
    }
}

impl fmt::Debug for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

macro_rules! catalogue {
    ($($kind:ident { $(#[doc = $doc:literal] $variant:ident = $name:literal,)* })*) => {
        $(
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub(crate) enum $kind { $(#[doc = $doc] $variant,)* }

            impl From<$kind> for Step {
                fn from(step: $kind) -> Self {
                    Self { kind: StepKind::$kind, number: step as u8 }
                }
            }
        )*

        /// Names and descriptions, in the order of [`StepKind`].
        static CATALOGUE: [&[(&str, &str)]; 3] = [$(&[$(($name, $doc),)*],)*];
    };
}

catalogue! {
    Rule {
        /// An immediate replaces a register operand.
        Immediate = "immediate",
        /// A frame index replaces a register operand.
        FrameIndex = "frame-index",
        /// A global's address replaces a register operand.
        Global = "global",
        /// The source of a copy replaces its result.
        Register = "register",
        /// A value reaches a use through a REG_SEQUENCE.
        ThroughRegSequence = "through-reg-sequence",
        /// A REG_SEQUENCE of one constant is that constant.
        Splat = "splat",
        /// An instruction is commuted to take a value.
        Commute = "commute",
        /// An add or subtract with carry shrinks to its 32-bit encoding.
        ShrinkCarry = "shrink-carry",
        /// A MAC becomes a MAD to take a value.
        MacToMad = "mac-to-mad",
        /// S_FMAC_F32 becomes S_FMAAK_F32.
        ScalarFmaak = "scalar-fmaak",
        /// S_SETREG takes its immediate form.
        SetregImmediate = "setreg-immediate",
        /// An MFMA takes its early-clobber form.
        UntieMfma = "untie-mfma",
        /// A packed constant is inline as it is.
        PackedInline = "packed-inline",
        /// A packed constant becomes inline with another op_sel.
        PackedOpSel = "packed-op-sel",
        /// A packed add becomes a subtract of the negated constant, or the reverse.
        PackedNegation = "packed-negation",
        /// A frame index goes into an add.
        FrameIndexAdd = "frame-index-add",
        /// A frame index becomes the address of a stack access.
        StackAddress = "stack-address",
        /// A scratch access takes its scalar-address form.
        ScratchScalarForm = "scratch-scalar-form",
        /// A scalar add of a frame index, copied to a VGPR, becomes a vector add.
        VectorFrameAdd = "vector-frame-add",
        /// A copy of a constant becomes a move.
        CopyToMove = "copy-to-move",
        /// A copy of a copy reads the first source.
        CopyOfCopy = "copy-of-copy",
        /// A 16-bit copy of an SGPR reads all 32 bits of it.
        WidenScalarHalf = "widen-scalar-half",
        /// A lane read of a constant becomes a move.
        LaneReadOfConstant = "lane-read-of-constant",
        /// A lane read of a copied SGPR becomes a copy.
        LaneReadOfScalar = "lane-read-of-scalar",
        /// A move or copy with no use is erased.
        DeadMove = "dead-move",
        /// A REG_SEQUENCE that lost its last use is erased.
        DeadRegSequence = "dead-reg-sequence",
        /// A write to m0 of the value that it has is erased.
        RepeatedM0 = "repeated-m0",
        /// An operation on constants becomes a move.
        Evaluate = "evaluate",
        /// An operation that leaves its operand as it is becomes a copy.
        Identity = "identity",
        /// An operation whose constant decides the result becomes a move.
        Absorb = "absorb",
        /// A select with equal arms becomes a move or copy.
        EqualArms = "equal-arms",
        /// A mask of bits that are already zero is erased.
        ZeroHighBits = "zero-high-bits",
        /// A clamp moves onto the instruction that makes its operand.
        Clamp = "clamp",
        /// A multiply or doubling becomes an output modifier.
        Omod = "omod",
        /// A MAC that got an output modifier becomes a MAD.
        ModifiedMacToMad = "modified-mac-to-mad",
        /// A copy of a REG_SEQUENCE to AGPRs becomes a REG_SEQUENCE.
        AgprCopy = "agpr-copy",
        /// A REG_SEQUENCE of AGPRs stays in AGPRs for a user that takes them.
        AgprRegSequence = "agpr-reg-sequence",
        /// A PHI of copies from AGPRs becomes a PHI of AGPRs.
        AgprPhi = "agpr-phi",
        /// A load that is only copied to AGPRs loads into them.
        AgprLoad = "agpr-load",
        /// An AGPR that several PHIs read is cached in a VGPR.
        AgprPhiCache = "agpr-phi-cache",
    }

    Guard {
        /// The instruction would read too many SGPRs and literals.
        ConstantBus = "constant-bus",
        /// The instruction has another literal.
        SecondLiteral = "second-literal",
        /// The operand or the encoding takes no literal.
        NoLiteral = "no-literal",
        /// The operand takes no inline constant on this GPU.
        NoInlineConstant = "no-inline-constant",
        /// A 64-bit value does not fit a literal.
        WideLiteral = "wide-literal",
        /// The register is not of the operand's class.
        RegisterClass = "register-class",
        /// The instruction or the GPU cannot take an AGPR there.
        AgprOperand = "agpr-operand",
        /// This GPU's packed F32 math reads only 32 bits of a scalar.
        PackedF32Scalar = "packed-f32-scalar",
        /// The high half of the flat scratch base cannot feed a 64-bit scalar operation.
        FlatScratchHazard = "flat-scratch-hazard",
        /// SDWA takes only registers.
        Sdwa = "sdwa",
        /// The use reads a part that the value cannot give.
        Subregister = "subregister",
        /// The operand is tied to the result.
        Tied = "tied",
        /// Exec may change between the definition and the use.
        ExecChanges = "exec-changes",
        /// The operands cannot change places.
        CannotCommute = "cannot-commute",
        /// The 32-bit encoding would overwrite a vcc that may be live.
        VccLive = "vcc-live",
        /// The buffer access is not a plain stack access.
        NotTheStack = "not-the-stack",
        /// The scalar-address form cannot scale its offset.
        ScaledOffset = "scaled-offset",
        /// The copy to a physical register is left for the coalescer.
        CopyForCoalescer = "copy-for-coalescer",
        /// No move puts this value in the copy's destination.
        NoSuitableMove = "no-suitable-move",
        /// The operand reads the splat at another width.
        SplatWidth = "splat-width",
        /// A physical register may change before the use.
        PhysicalSource = "physical-source",
        /// The instruction's scc or vcc is needed.
        LiveCondition = "live-condition",
        /// A source or output modifier would be lost.
        Modifiers = "modifiers",
        /// The high half of the value is not known to be zero.
        HighHalfKept = "high-half-kept",
        /// The unmodified value has another user.
        OtherUser = "other-user",
        /// An instruction may raise a floating-point exception.
        MayTrap = "may-trap",
        /// The definition has no such modifier, or has used it.
        NoRoomForModifier = "no-room-for-modifier",
        /// The floating-point mode makes omod differ from a multiply.
        FloatMode = "float-mode",
        /// The value is also needed in VGPRs.
        NeededInVgprs = "needed-in-vgprs",
        /// The PHI's inputs come from AGPRs of different classes.
        MixedAgprClasses = "mixed-agpr-classes",
    }

    Departure {
        /// The read that caches a PHI's result goes after all PHIs, not among them.
        AgprCacheAfterPhi = "agpr-cache-after-phi",
        /// Only a 32-bit part of an AGPR tuple can be cached with V_ACCVGPR_READ.
        AgprCacheOfOtherClass = "agpr-cache-of-other-class",
        /// A copy of part of a REG_SEQUENCE is not rebuilt from all of its inputs.
        AgprCopyIgnoresSubreg = "agpr-copy-ignores-subreg",
        /// An input of a rebuilt AGPR copy loses a kill flag that it outlives.
        AgprCopyStaleKill = "agpr-copy-stale-kill",
        /// A load whose value passes through a 16-bit register stays in VGPRs.
        AgprLoadOfHalf = "agpr-load-of-half",
        /// A PHI that reads subregisters is not moved to AGPRs as if it read whole registers.
        AgprPhiIgnoresSubreg = "agpr-phi-ignores-subreg",
        /// An AGPR that a PHI now reads loses a kill flag that it outlives.
        AgprPhiStaleKill = "agpr-phi-stale-kill",
        /// A REG_SEQUENCE does not read a physical AGPR that may have changed.
        AgprRegSequencePhysreg = "agpr-reg-sequence-physreg",
        /// A REG_SEQUENCE of AGPRs is not followed to a physical read that may see another value.
        AgprRegSequenceThroughPhysreg = "agpr-reg-sequence-through-physreg",
        /// A REG_SEQUENCE of AGPRs does not replace a physical register in its user.
        AgprRegSequenceToPhysreg = "agpr-reg-sequence-to-physreg",
        /// An AGPR that a REG_SEQUENCE now reads loses a kill flag that it outlives.
        AgprRegSequenceStaleKill = "agpr-reg-sequence-stale-kill",
        /// A register that has only a bank gets a class that can be allocated.
        BankTakenForClass = "bank-taken-for-class",
        /// A bf16 constant is not inline where it would be supplied in the other half.
        Bf16InlineInHighHalf = "bf16-inline-in-high-half",
        /// A maximum with a modifier on one operand is no clamp.
        ClampIgnoresOneModifier = "clamp-ignores-one-modifier",
        /// A clamp does not move onto a dot product that ignores it.
        ClampIntoDot = "clamp-into-dot",
        /// A clamp does not move onto a result of another type.
        ClampIntoOtherType = "clamp-f32-into-f16-def",
        /// A clamped value loses a kill flag that it outlives.
        ClampStaleKill = "clamp-kill-flag-in-loop",
        /// A clamp does not move through a copy onto a value that others read unclamped.
        ClampThroughCopyOtherUser = "clamp-through-copy-other-user",
        /// A 64-bit select between equal constants becomes a 64-bit move.
        CndmaskB64SameImm = "cndmask-b64-same-imm",
        /// A select that becomes a move reads exec, not vcc.
        CndmaskMoveWithoutExec = "cndmask-move-without-exec",
        /// A value planned for an operand follows that operand when it is commuted.
        CommuteSwapsPlannedValue = "commute-swaps-planned-value",
        /// A constant stays in its register if op_sel reads a half that would not be encoded.
        ConstantIntoHighHalf = "constant-into-high-half",
        /// An operation that leaves a frame index or global as it is becomes a move, not a copy.
        ConstFoldCopyOfFrameIndex = "const-fold-copy-of-frame-index",
        /// A pair is not inline in V_DOT2_F32_BF16 if a half that differs from the low one is read.
        Dot2Bf16InlineConstant = "dot2-bf16-inline-constant",
        /// A pair of unequal halves is not inline where an inline constant fills both.
        Dot2InlineConstant = "dot2-inline-constant",
        /// A DPP instruction is not commuted.
        DppCommuted = "dpp-commuted",
        /// The second source of a DPP instruction stays a VGPR where it has to be one.
        DppScalarSource = "dpp-scalar-source",
        /// The width of a result is known for every register class.
        FlatScratchResultClass = "flat-scratch-result-class",
        /// S_FMAAK_F32 turns back into S_FMAC_F32 if its literal is refused.
        FmaakTwoLiterals = "fmaak-two-literals",
        /// An add of a frame index stays scalar if lanes that need it may be off where it is.
        FrameAddUnderOtherExec = "frame-add-under-other-exec",
        /// The vector form of an add of a frame index is one that can be encoded.
        FrameAddIllegalForm = "frame-add-illegal-form",
        /// An add of a frame index that moved out of a loop loses its kill flags there.
        FrameAddStaleKill = "frame-add-stale-kill",
        /// The two sources of V_DIV_SCALE that must be one register do not take a frame index.
        FrameIndexIntoDivScale = "frame-index-into-div-scale",
        /// A 64-bit address is not the literal of a packed 32-bit operand.
        GlobalIntoPackedF32 = "global-into-packed-f32",
        /// A 64-bit address is not the literal of a VOP3 instruction.
        GlobalIntoVop3 = "global-into-vop3",
        /// A 16-bit copy of an SGPR keeps reading the same bits.
        HalfCopyWrongSubreg = "half-copy-wrong-subreg",
        /// A lane read of half of an address is not the whole address.
        LaneReadIgnoresSubreg = "lane-read-ignores-subreg",
        /// An SGPR that replaces a lane read loses a kill flag that it outlives.
        LaneReadStaleKill = "lane-read-stale-kill",
        /// A literal that is read at two widths takes two places on the constant bus.
        LiteralAtTwoWidths = "literal-at-two-widths",
        /// A new read of a register that has no value is marked undef.
        LostUndefFlag = "lost-undef-flag",
        /// A part of a tuple that starts at an odd register stays in its aligned copy.
        MisalignedTuplePart = "misaligned-tuple-part",
        /// The bits of an f16 inline constant are not inline in a source that is read as f32.
        MixF32SourceInlineF16 = "mix-f32-source-inline-f16",
        /// A modifier does not move onto an instruction that writes only part of its result.
        ModifierIntoPartialWrite = "modifier-into-partial-write",
        /// A modifier does not move onto an instruction that keeps a high half which must be zero.
        ModifierKeepsHighHalf = "modifier-keeps-high-half",
        /// A clamp or scaling of a register with no defining instruction is left alone.
        ModifierOfUndef = "modifier-of-undef",
        /// Omod does not move onto a result of another type.
        OmodIntoOtherType = "omod-into-int-result",
        /// A doubling that may raise a floating-point exception stays.
        OmodLosesException = "omod-loses-exception",
        /// `x | -1` is -1.
        OrMinusOne = "or-minus-one-keeps-wrong-operand",
        /// A pair of 32-bit values is not inline for having the bits of an inline double.
        PackedF32InlineDouble = "packed-f32-inline-double",
        /// A pair of equal halves is not inline where an inline constant fills only one.
        PkFmacLosesHighHalf = "pk-fmac-loses-high-half",
        /// An instruction that writes a physical register is not erased in favour of a virtual one.
        ResultIsPhysreg = "result-is-physreg",
        /// A copy is left where the uses of an erased instruction cannot take the other register.
        ResultOfOtherClass = "result-of-other-class",
        /// An SGPR is not read after a divergent loop in place of its per-lane copy.
        ScalarAcrossDivergentExit = "scalar-across-divergent-exit",
        /// A copy to an AGPR stays a copy if the write would have to read an SGPR.
        SgprLiteralCopiedToAgpr = "sgpr-literal-copied-to-agpr",
        /// A 64-bit left shift reads one scalar value on GFX12 too.
        ShiftB64TwoScalars = "shift-b64-two-scalars",
        /// A saturating add or subtract is not shrunk.
        ShrinkCarryClamp = "shrink-carry-clamp",
        /// An add with carry is not shrunk on a GPU that has no 32-bit encoding for it.
        ShrinkCarryNoEncoding = "shrink-carry-no-encoding",
        /// What is left of a shrunk add gets a real class, even if its result was a physical register.
        ShrinkCarryPhysreg = "shrink-carry-physreg",
        /// An instruction is shrunk once, however many of its sources ask for it.
        ShrinkCarryTwice = "shrink-carry-twice",
        /// A splat copied to a physical register reaches only the readers of that copy.
        SplatCopyToPhysreg = "splat-copy-to-physreg",
        /// A splat does not go into an SDWA operand.
        SplatIntoSdwa = "splat-into-sdwa",
        /// A 64-bit splat is not followed through a copy that starts in the middle of an element.
        SplatMisaligned = "splat-misaligned",
        /// A 64-bit constant is the accumulator of a WMMA only if all its elements are equal.
        WmmaAccumulatorNotSplat = "wmma-accumulator-not-splat",
        /// A mask of a register with no defining instruction is left alone.
        ZeroHighBitsPhysreg = "zero-high-bits-physreg",
    }
}
