//! The keys of a function's document, in the order in which llc prints them.

use difftest_amdgpu::Change;

use super::record::{Absent, Field, Kind, Schema, Value};

const fn required(key: &'static str, kind: Kind) -> Field {
    Field { key, kind, absent: Absent::Refused, changed_by: None }
}

const fn optional(key: &'static str, kind: Kind) -> Field {
    Field { key, kind, absent: Absent::NotPrinted, changed_by: None }
}

const fn flag(key: &'static str, default: bool) -> Field {
    Field { key, kind: Kind::Bool, absent: Absent::Means(Value::Bool(default)), changed_by: None }
}

const fn number(key: &'static str, kind: Kind, default: i128) -> Field {
    Field { key, kind, absent: Absent::Means(Value::Number(default)), changed_by: None }
}

const fn count(key: &'static str) -> Field {
    number(key, Kind::Unsigned, 0)
}

const fn alignment(key: &'static str) -> Field {
    number(key, Kind::Alignment, 1)
}

const fn text(key: &'static str, kind: Kind, default: &'static str) -> Field {
    Field { key, kind, absent: Absent::Means(Value::fixed(default)), changed_by: None }
}

const fn list(key: &'static str, kind: Kind) -> Field {
    Field { key, kind, absent: Absent::Means(Value::List(Vec::new())), changed_by: None }
}

const fn block(key: &'static str, schema: Schema) -> Field {
    Field { key, kind: Kind::Block(schema), absent: Absent::AllDefaults, changed_by: None }
}

pub(crate) static FUNCTION: Schema = &[
    required("name", Kind::Text),
    alignment("alignment"),
    flag("exposesReturnsTwice", false),
    flag("legalized", false),
    flag("regBankSelected", false),
    flag("selected", false),
    flag("failedISel", false),
    flag("tracksRegLiveness", false),
    flag("hasWinCFI", false),
    optional("noPhis", Kind::Bool),
    optional("isSSA", Kind::Bool),
    optional("noVRegs", Kind::Bool),
    optional("hasFakeUses", Kind::Bool),
    flag("callsEHReturn", false),
    flag("callsUnwindInit", false),
    flag("hasEHContTarget", false),
    flag("hasEHScopes", false),
    flag("hasEHFunclets", false),
    flag("isOutlined", false),
    flag("debugInstrRef", false),
    flag("failsVerification", false),
    flag("tracksDebugUserValues", false),
    optional("registers", Kind::Modelled),
    optional("liveins", Kind::Modelled),
    optional("calleeSavedRegisters", Kind::FlowList(&Kind::Register)),
    block("frameInfo", FRAME_INFO),
    list("fixedStack", Kind::List(&Kind::Flow(FIXED_STACK_OBJECT))),
    list("stack", Kind::List(&Kind::Flow(STACK_OBJECT))),
    list("entry_values", Kind::List(&Kind::Flow(ENTRY_VALUE))),
    list("callSites", Kind::List(&Kind::Flow(CALL_SITE))),
    list("debugValueSubstitutions", Kind::List(&Kind::Flow(SUBSTITUTION))),
    list("constants", Kind::List(&Kind::Block(CONSTANT))),
    block("machineFunctionInfo", FUNCTION_INFO),
    optional("jumpTable", Kind::Block(JUMP_TABLE)),
    optional("machineMetadataNodes", Kind::List(&Kind::Text)),
    optional("calledGlobals", Kind::List(&Kind::Block(CALLED_GLOBAL))),
    optional("body", Kind::Modelled),
    optional("hasEHCatchret", Kind::Ignored),
];

pub(crate) static FRAME_INFO: Schema = &[
    flag("isFrameAddressTaken", false),
    flag("isReturnAddressTaken", false),
    flag("hasStackMap", false),
    flag("hasPatchPoint", false),
    count("stackSize"),
    number("offsetAdjustment", Kind::Signed, 0),
    alignment("maxAlignment"),
    flag("adjustsStack", false),
    flag("hasCalls", false),
    text("framePointerPolicy", Kind::Choice(FRAME_POINTER_POLICIES), "none")
        .since(Change::FramePointerAndAgprFields),
    text("stackProtector", Kind::Reference, ""),
    text("functionContext", Kind::Reference, ""),
    number("maxCallFrameSize", Kind::Unsigned, u32::MAX as i128),
    count("cvBytesOfCalleeSavedRegisters"),
    flag("hasOpaqueSPAdjustment", false),
    flag("hasVAStart", false),
    flag("hasMustTailInVarArgFunc", false),
    flag("hasTailCall", false),
    flag("isCalleeSavedInfoValid", false),
    count("localFrameSize"),
    optional("savePoint", Kind::List(&Kind::Block(SAVE_POINT))),
    optional("restorePoint", Kind::List(&Kind::Block(SAVE_POINT))),
];

const FRAME_POINTER_POLICIES: &[&str] =
    &["none", "non-leaf", "all", "reserved", "non-leaf-no-reserve"];

static SAVE_POINT: Schema =
    &[required("point", Kind::Reference), list("registers", Kind::List(&Kind::Register))];

const STACK_ID: Field =
    text("stack-id", Kind::Choice(&["default", "sgpr-spill", "noalloc"]), "default");

pub(crate) static FIXED_STACK_OBJECT: Schema = &[
    required("id", Kind::Unsigned),
    text("type", Kind::Choice(&["default", "spill-slot"]), "default"),
    number("offset", Kind::Signed, 0),
    count("size"),
    alignment("alignment"),
    STACK_ID,
    flag("isImmutable", false),
    flag("isAliased", false),
    text("callee-saved-register", Kind::Register, ""),
    flag("callee-saved-restored", true),
    text("debug-info-variable", Kind::Reference, ""),
    text("debug-info-expression", Kind::Reference, ""),
    text("debug-info-location", Kind::Reference, ""),
];

pub(crate) static STACK_OBJECT: Schema = &[
    required("id", Kind::Unsigned),
    text("name", Kind::Text, ""),
    text("type", Kind::Choice(&["default", "spill-slot", "variable-sized"]), "default"),
    number("offset", Kind::Signed, 0),
    optional("size", Kind::Unsigned),
    alignment("alignment"),
    STACK_ID,
    text("callee-saved-register", Kind::Register, ""),
    flag("callee-saved-restored", true),
    optional("local-offset", Kind::Signed),
    text("debug-info-variable", Kind::Reference, ""),
    text("debug-info-expression", Kind::Reference, ""),
    text("debug-info-location", Kind::Reference, ""),
];

static ENTRY_VALUE: Schema = &[
    required("entry-value-register", Kind::Register),
    required("debug-info-variable", Kind::Reference),
    required("debug-info-expression", Kind::Reference),
    required("debug-info-location", Kind::Reference),
];

static CALL_SITE: Schema = &[
    required("bb", Kind::Unsigned),
    required("offset", Kind::Unsigned),
    list("fwdArgRegs", Kind::FlowList(&Kind::Flow(FORWARDED_ARGUMENT))),
    optional("calleeTypeIds", Kind::FlowList(&Kind::Unsigned)),
];

static FORWARDED_ARGUMENT: Schema =
    &[required("arg", Kind::Unsigned), required("reg", Kind::Register)];

static SUBSTITUTION: Schema = &[
    required("srcinst", Kind::Unsigned),
    required("srcop", Kind::Unsigned),
    required("dstinst", Kind::Unsigned),
    required("dstop", Kind::Unsigned),
    required("subreg", Kind::Unsigned),
];

static CONSTANT: Schema = &[
    required("id", Kind::Unsigned),
    text("value", Kind::Text, ""),
    optional("alignment", Kind::Alignment),
    flag("isTargetSpecific", false),
];

static JUMP_TABLE: Schema =
    &[required("kind", Kind::Text), list("entries", Kind::List(&Kind::Block(JUMP_TABLE_ENTRY)))];

static JUMP_TABLE_ENTRY: Schema =
    &[required("id", Kind::Unsigned), list("blocks", Kind::FlowList(&Kind::Reference))];

static CALLED_GLOBAL: Schema = &[
    required("bb", Kind::Unsigned),
    required("offset", Kind::Unsigned),
    required("callee", Kind::Text),
    required("flags", Kind::Unsigned),
];

pub(crate) static FUNCTION_INFO: Schema = &[
    count("explicitKernArgSize"),
    alignment("maxKernArgAlign"),
    count("ldsSize"),
    count("gdsSize"),
    alignment("dynLDSAlign"),
    flag("isEntryFunction", false),
    flag("isChainFunction", false),
    flag("noSignedZerosFPMath", false).until(Change::NoSignedZerosPerInstruction),
    flag("memoryBound", false),
    flag("waveLimiter", false),
    flag("hasSpilledSGPRs", false),
    flag("hasSpilledVGPRs", false),
    count("numWaveDispatchSGPRs"),
    count("numWaveDispatchVGPRs"),
    text("scratchRSrcReg", Kind::Register, "$private_rsrc_reg"),
    text("frameOffsetReg", Kind::Register, "$fp_reg"),
    text("stackPtrOffsetReg", Kind::Register, "$sp_reg"),
    count("bytesInStackArgArea"),
    flag("returnsVoid", true),
    optional("argumentInfo", Kind::Block(ARGUMENTS)),
    count("psInputAddr"),
    count("psInputEnable"),
    number("maxMemoryClusterDWords", Kind::Unsigned, 8),
    block("mode", MODE),
    count("highBitsOf32BitAddress"),
    count("occupancy"),
    optional("spillPhysVGPRs", Kind::List(&Kind::Register)),
    optional("wwmReservedRegs", Kind::List(&Kind::Register)),
    optional("scavengeFI", Kind::Text),
    text("vgprForAGPRCopy", Kind::Register, ""),
    text("sgprForEXECCopy", Kind::Register, ""),
    text("longBranchReservedReg", Kind::Register, ""),
    flag("hasInitWholeWave", false),
    count("dynamicVGPRBlockSize"),
    count("scratchReservedForDynamicVGPRs"),
    count("numKernargPreloadSGPRs"),
    flag("isWholeWaveFunction", false),
    number("minNumAGPRs", Kind::Unsigned, u32::MAX as i128)
        .since(Change::FramePointerAndAgprFields),
];

pub(crate) static MODE: Schema = &[
    flag("ieee", true),
    flag("dx10-clamp", true),
    flag("fp32-input-denormals", true),
    flag("fp32-output-denormals", true),
    flag("fp64-fp16-input-denormals", true),
    flag("fp64-fp16-output-denormals", true),
];

const fn argument(key: &'static str) -> Field {
    optional(key, Kind::Flow(ARGUMENT))
}

pub(crate) static ARGUMENTS: Schema = &[
    argument("privateSegmentBuffer"),
    argument("dispatchPtr"),
    argument("queuePtr"),
    argument("kernargSegmentPtr"),
    argument("dispatchID"),
    argument("flatScratchInit"),
    argument("privateSegmentSize"),
    argument("firstKernArgPreloadReg"),
    argument("workGroupIDX"),
    argument("workGroupIDY"),
    argument("workGroupIDZ"),
    argument("workGroupInfo"),
    argument("LDSKernelId"),
    argument("privateSegmentWaveByteOffset"),
    argument("implicitArgPtr"),
    argument("implicitBufferPtr"),
    argument("workItemIDX"),
    argument("workItemIDY"),
    argument("workItemIDZ"),
];

pub(crate) static ARGUMENT: Schema = &[
    optional("reg", Kind::Register),
    optional("offset", Kind::Unsigned),
    optional("mask", Kind::Unsigned),
];
