//! Releases of LLVM: which tables each is judged by, and what changed that no table holds.

include!(concat!(env!("OUT_DIR"), "/releases.rs"));

/// A major release of LLVM, or trunk on the way to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Release {
    major: u16,
    is_trunk: bool,
    /// The newest tables that are not newer than it, or else the oldest.
    tables: u8,
}

/// Something that LLVM has done since some release, and did not do before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// An SDWA source's `sext` has a modifier bit of its own, where it shared that of `neg`.
    SextHasOwnBit,
    /// `V_MOV_B64_PSEUDO` may write a pair that starts at an odd register.
    UnalignedMove64,
    /// The architecture is `amdgpu`, and a triple can name the GPU.
    GpuInTriple,
    /// The flag words of inline assembly are printed as names, such as `regdef:VGPR_32`.
    SymbolicInlineAsm,
    /// Only an instruction's own `nsz` lets it ignore the sign of a zero, and no function's field.
    NoSignedZerosPerInstruction,
    /// A function has `framePointerPolicy` and `minNumAGPRs`, and is aligned to 4 bytes.
    FramePointerAndAgprFields,
    /// The IR attribute `denormal_fpenv` replaces `"denormal-fp-math"`, which is then ignored.
    DenormalFpenv,
    /// The counts of `S_WAITCNT` and its kin are printed as names, such as `.Vmcnt_0`.
    SymbolicWaits,
    /// A float is printed as a decimal that rounds to it, as `+inf` or `+qnan`, or as `f0x…`.
    RoundedFloatLiterals,
    /// A generic type may say what it holds, as `i32` and `f32` do, where all were `s32`.
    TypedScalars,
    /// The fold pass finds no class for a register that has only a bank, and leaves it alone.
    BankHasNoClass,
    /// The fold pass evaluates scalar adds and subtracts, and erases those of 0.
    FoldsScalarAdds,
    /// A lane read that the fold pass turns into a move loses `noconvergent`.
    LaneReadDropsNoConvergent,
    /// A register folded into a bundle is renamed in the bundle's header too.
    FoldUpdatesBundleHeader,
    /// A packed 16-bit immediate whose halves are the same inline constant is a literal. It was
    /// encoded as that inline constant, which fills only the low half.
    PackedSplatIsLiteral,
    /// A chain function has the hidden arguments of a callable one.
    ChainHasHiddenArguments,
}

impl Change {
    fn since(self) -> u16 {
        match self {
            Self::PackedSplatIsLiteral => 18,
            Self::SextHasOwnBit => 21,
            Self::UnalignedMove64
            | Self::GpuInTriple
            | Self::SymbolicInlineAsm
            | Self::NoSignedZerosPerInstruction
            | Self::FramePointerAndAgprFields
            | Self::DenormalFpenv
            | Self::SymbolicWaits
            | Self::RoundedFloatLiterals
            | Self::TypedScalars
            | Self::BankHasNoClass
            | Self::FoldsScalarAdds
            | Self::LaneReadDropsNoConvergent
            | Self::ChainHasHiddenArguments
            | Self::FoldUpdatesBundleHeader => 23,
        }
    }
}

impl Release {
    /// The oldest release with tables. A function of this crate that takes no release means it.
    pub const DEFAULT: Self = Self::new(MAJORS[0]);
    /// The newest release with tables.
    pub const NEWEST: Self = Self::new(MAJORS[MAJORS.len() - 1]);

    pub const fn new(major: u16) -> Self {
        let mut tables = MAJORS.len() - 1;
        while tables > 0 && MAJORS[tables] > major {
            tables -= 1;
        }
        Self { major, is_trunk: false, tables: tables as u8 }
    }

    /// A build of trunk that calls itself `major`.0.0, which is from any day before that release.
    pub const fn trunk(major: u16) -> Self {
        Self { is_trunk: true, ..Self::new(major) }
    }

    /// Every release that has tables, oldest first.
    pub fn with_tables() -> impl DoubleEndedIterator<Item = Self> {
        MAJORS.into_iter().map(Self::new)
    }

    pub fn major(self) -> u16 {
        self.major
    }

    /// The release whose tables this one is judged by.
    pub fn tables(self) -> Self {
        Self::new(MAJORS[self.tables_index()])
    }

    pub(crate) fn tables_index(self) -> usize {
        self.tables.into()
    }

    pub fn has_own_tables(self) -> bool {
        self == self.tables()
    }

    /// Whether it may have what no tables describe, or have changed what they do.
    pub fn is_ahead_of_tables(self) -> bool {
        self.major > Self::DEFAULT.major && !self.has_own_tables()
    }

    pub fn has(self, change: Change) -> bool {
        self.major >= change.since()
    }

    /// The intrinsic's name without the types of an overload: `llvm.amdgcn.exp` for
    /// `llvm.amdgcn.exp.f32`.
    pub fn intrinsic_base_name(self, name: &str) -> Option<&'static str> {
        let is_start = |base: &&str| {
            name.strip_prefix(base).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        INTRINSICS[self.tables_index()].lines().filter(is_start).max_by_key(|base| base.len())
    }

    /// Whether an IR function can have an attribute with this keyword, such as `nounwind`.
    pub fn has_attribute(self, keyword: &str) -> bool {
        ATTRIBUTES[self.tables_index()].lines().any(|known| known == keyword)
    }
}

impl Default for Release {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// [`Release::intrinsic_base_name`] in the default release.
pub fn intrinsic_base_name(name: &str) -> Option<&'static str> {
    Release::DEFAULT.intrinsic_base_name(name)
}
