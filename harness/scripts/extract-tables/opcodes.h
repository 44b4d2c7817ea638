// Opcodes, their shapes and their operands.
#pragma once

#include "meanings.h"
#include "registers.h"
#include "llvm/Support/FormatVariadic.h"
#include <list>

// The target's own headers are not installed, so its private functions are declared here.
namespace llvm {
namespace AMDGPU {
enum class OpName : uint8_t;
int16_t getNamedOperandIdx(OpcodeNumber, OpName);
int getCommuteRev(OpcodeNumber), getCommuteOrig(OpcodeNumber);
int getVOPe32(OpcodeNumber), getVOPe64(OpcodeNumber);
int getMFMAEarlyClobberOp(OpcodeNumber), getFlatScratchInstSSfromSV(OpcodeNumber);
} // namespace AMDGPU
struct SIInstrInfo {
  int pseudoToMCOpcode(int) const;
};
struct GCNSubtarget {
  bool zeroesHigh16BitsOfDest(unsigned) const;
  unsigned getConstantBusLimit(unsigned) const;
};
} // namespace llvm

// One GPU for each instruction set, as in `like_gpu`. A release may lack some.
constexpr const char *InstructionSets[] = {"gfx600",  "gfx803",  "gfx810",  "gfx900",
                                           "gfx90a",  "gfx942",  "gfx1030", "gfx1100",
                                           "gfx1170", "gfx1200", "gfx1250", "gfx1310"};

class OpcodeWriter {
  // One GPU for each value of `Subtarget::class_mode`, in order.
  Gpu Modes[5] = {Gpu("gfx900"), Gpu("gfx1030"), Gpu("gfx90a"), Gpu("gfx1250"),
                  Gpu("gfx1250", "+wavefrontsize64")};
  std::list<Gpu> Encodings;
  const TargetInstrInfo &Instrs = *Modes[0].Instrs;
  const RegisterCodes &Codes;
  StringMap<unsigned> Opcodes;
  std::map<AMDGPU::OpName, const char *> Names;
  std::map<unsigned, std::string> Kinds = {
      {MCOI::OPERAND_UNKNOWN, "Unknown"},   {MCOI::OPERAND_IMMEDIATE, "Immediate"},
      {MCOI::OPERAND_REGISTER, "Register"}, {MCOI::OPERAND_MEMORY, "Memory"},
      {MCOI::OPERAND_PCREL, "PcRelative"},  {MCOI::OPERAND_GENERIC_IMM_0, "GenericImmediate"}};
  DistinctRows Flags, Operands, Shapes;

  static const GCNSubtarget &gcn(const Gpu &On) {
    return *reinterpret_cast<const GCNSubtarget *>(On.Subtarget);
  }

  void findNames() {
    for (const Anchor &At : OperandNames) {
      unsigned Number = 0;
      while (Number < 256 && AMDGPU::getNamedOperandIdx(Opcodes.at(At.Opcode),
                                                        AMDGPU::OpName(Number)) != At.Position)
        ++Number;
      require(Number < 256 && Names.emplace(AMDGPU::OpName(Number), At.Name).second,
              Twine(At.Name) + " is where its anchor says");
    }
  }

  void findKinds() {
    for (unsigned Type = MCOI::OPERAND_FIRST_GENERIC; Type <= MCOI::OPERAND_LAST_GENERIC; ++Type)
      Kinds[Type] = "Generic " + std::to_string(Type - MCOI::OPERAND_FIRST_GENERIC);
    for (const Anchor &At : OperandKinds) {
      // A release that lacks the opcode lacks the kind too, or `operand` says otherwise.
      if (!Opcodes.contains(At.Opcode))
        continue;
      unsigned Type = Instrs.get(Opcodes.at(At.Opcode)).operands()[At.Position].OperandType;
      require(Kinds.emplace(Type, At.Name).second, Twine(At.Name) + " is where its anchor says");
    }
  }

  void checkTargetFlags() const {
    for (const Anchor &At : TargetFlags)
      require(Instrs.get(Opcodes.at(At.Opcode)).TSFlags >> At.Position & 1,
              Twine(At.Name) + " is the bit that its anchor says");
  }

  static std::string flags(const MCInstrDesc &Desc) {
    std::vector<std::string> Set;
    for (auto [Name, Bit] : CommonFlags)
      if (Desc.getFlags() >> Bit & 1)
        Set.emplace_back(Name);
    for (const Anchor &At : TargetFlags)
      if (Desc.TSFlags >> At.Position & 1)
        Set.emplace_back(At.Name);
    return join(Set, " ");
  }

  std::string className(int Number) const {
    const TargetRegisterInfo &Regs = *Modes[0].Regs;
    return Number < 0 ? "-" : Regs.getRegClassName(Regs.getRegClass(Number));
  }

  std::string operand(const MCInstrDesc &Desc, int Position) {
    const MCOperandInfo &Info = Desc.operands()[Position];
    std::string Row;
    for (auto [Number, Name] : Names)
      if (AMDGPU::getNamedOperandIdx(Desc.getOpcode(), Number) == Position)
        Row = Name;
    std::vector<std::string> Classes;
    if (Info.RegClass != -1)
      for (const Gpu &Mode : Modes)
        Classes.push_back(className(Mode.Instrs->getOpRegClassID(Info)));
    require(Kinds.count(Info.OperandType), "an anchor names the type of operand " +
                                               Twine(Position) + " of " +
                                               Instrs.getName(Desc.getOpcode()));
    int Tie = Desc.getOperandConstraint(Position, MCOI::TIED_TO);
    bool EarlyClobber = Desc.getOperandConstraint(Position, MCOI::EARLY_CLOBBER) != -1;
    return Row + "\t" + Kinds.at(Info.OperandType) + "\t" + join(Classes, " ") + "\t" +
           (Tie < 0 ? "" : std::to_string(Tie)) + "\t" + std::to_string(EarlyClobber);
  }

  std::string registers(ArrayRef<MCPhysReg> List) const {
    return join(map_range(List, [&](MCPhysReg Reg) { return std::to_string(Codes[Reg]); }), " ");
  }

  std::string shape(const MCInstrDesc &Desc) {
    std::vector<std::string> Numbers;
    for (int Position = 0; Position < Desc.NumOperands; ++Position)
      Numbers.push_back(Operands.number(operand(Desc, Position)));
    return Flags.number(flags(Desc)) + "\t" + std::to_string(Desc.getSize()) + "\t" +
           std::to_string(Desc.getNumDefs()) + "\t" + join(Numbers, " ") + "\t" +
           registers(Desc.implicit_defs()) + "\t" + registers(Desc.implicit_uses());
  }

  std::string traits(unsigned Opcode) const {
    std::string Row;
    auto relate = [&](const char *Key, int Other) {
      if (Other != -1)
        Row += formatv(" {0}={1}", Key, Other - int(Opcode)).str();
    };
    int Reversed = AMDGPU::getCommuteRev(Opcode);
    relate("Reversed", Reversed != -1 ? Reversed : AMDGPU::getCommuteOrig(Opcode));
    relate("E32", AMDGPU::getVOPe32(Opcode));
    relate("E64", AMDGPU::getVOPe64(Opcode));
    relate("EarlyClobber", AMDGPU::getMFMAEarlyClobberOp(Opcode));
    relate("ScalarAddress", AMDGPU::getFlatScratchInstSSfromSV(Opcode));

    std::vector<StringRef> Lacking, Zeroing;
    for (const Gpu &On : Encodings) {
      if (reinterpret_cast<const SIInstrInfo *>(On.Instrs)->pseudoToMCOpcode(Opcode) < 0)
        Lacking.push_back(On.Subtarget->getCPU());
      if (gcn(On).zeroesHigh16BitsOfDest(Opcode))
        Zeroing.push_back(On.Subtarget->getCPU());
    }
    if (!Lacking.empty())
      Row += " lacking=" + join(Lacking, ",");
    if (!Zeroing.empty())
      Row += " zeroing=" + join(Zeroing, ",");
    if (gcn(Modes[1]).getConstantBusLimit(Opcode) == 1)
      Row += " narrow_bus=1";
    return StringRef(Row).ltrim().str();
  }

public:
  OpcodeWriter(const std::string &Dir, const RegisterCodes &Codes)
      : Codes(Codes), Flags(Dir + "/flags.tsv", "the flags of an opcode"),
        Operands(Dir + "/operands.tsv",
                 "name, kind, class in each mode, the definition it is tied to, early-clobber"),
        Shapes(Dir + "/shapes.tsv", "flags, bytes, definitions, operands, "
                                    "implicit definitions, implicit uses") {
    for (const char *Name : InstructionSets)
      if (Modes[0].Subtarget->isCPUStringValid(Name))
        Encodings.emplace_back(Name);
    for (unsigned Opcode = 0; Opcode < Instrs.getNumOpcodes(); ++Opcode)
      Opcodes[Instrs.getName(Opcode)] = Opcode;
    findNames();
    findKinds();
    checkTargetFlags();
  }

  void write(const std::string &Dir) {
    auto Table = openTable(Dir + "/opcodes.tsv",
                           "length of the prefix shared with the name above, rest of the name, "
                           "shape, traits");
    DistinctRows Traits(
        Dir + "/traits.tsv",
        "distances to related opcodes, and instruction sets, each by one of its GPUs");
    StringRef Above;
    for (unsigned Opcode = 0; Opcode < Instrs.getNumOpcodes(); ++Opcode) {
      StringRef Name = Instrs.getName(Opcode);
      size_t Shared = llvm::mismatch(Name, Above).first - Name.begin();
      Table << Shared << '\t' << Name.drop_front(Shared).str() << '\t'
            << Shapes.number(shape(Instrs.get(Opcode))) << '\t' << Traits.number(traits(Opcode))
            << '\n';
      Above = Name;
    }
  }
};
