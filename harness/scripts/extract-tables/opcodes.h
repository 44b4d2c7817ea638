// Opcodes, their shapes and their operands.
#pragma once

#include "registers.h"
#include "llvm/Support/FormatVariadic.h"

// The target's own headers are not installed, so its private functions are declared here.
namespace llvm {
namespace AMDGPU {
enum class OpName : uint8_t;
int16_t getNamedOperandIdx(uint16_t, OpName);
int getCommuteRev(uint16_t), getCommuteOrig(uint16_t), getVOPe32(uint16_t), getVOPe64(uint16_t);
int getMFMAEarlyClobberOp(uint16_t), getFlatScratchInstSSfromSV(uint16_t);
} // namespace AMDGPU
struct SIInstrInfo {
  int pseudoToMCOpcode(int) const;
};
struct GCNSubtarget {
  bool zeroesHigh16BitsOfDest(unsigned) const;
  unsigned getConstantBusLimit(unsigned) const;
};
} // namespace llvm

// LLVM numbers operand names without keeping their text, so each is found by a known place.
struct Anchor {
  const char *Name, *Opcode;
  int Position;
};
constexpr Anchor Anchors[] = {
    {"Vdst", "V_FMA_F32_e64", 0},
    {"Src0Modifiers", "V_FMA_F32_e64", 1},
    {"Src0", "V_FMA_F32_e64", 2},
    {"Src1Modifiers", "V_FMA_F32_e64", 3},
    {"Src1", "V_FMA_F32_e64", 4},
    {"Src2Modifiers", "V_FMA_F32_e64", 5},
    {"Src2", "V_FMA_F32_e64", 6},
    {"Clamp", "V_FMA_F32_e64", 7},
    {"Omod", "V_FMA_F32_e64", 8},
    {"Sdst", "S_ADD_I32", 0},
    {"OpSel", "V_PK_ADD_F16", 6},
    {"OpSelHi", "V_PK_ADD_F16", 7},
    {"NegLo", "V_PK_ADD_F16", 8},
    {"NegHi", "V_PK_ADD_F16", 9},
    {"VdstIn", "V_WRITELANE_B32", 3},
    {"Imm", "V_FMAAK_F32", 3},
    {"Simm16", "S_MOVK_I32", 1},
    {"DstSel", "V_ADD_U32_sdwa", 6},
    {"DstUnused", "V_ADD_U32_sdwa", 7},
    {"Src0Sel", "V_ADD_U32_sdwa", 8},
    {"Src1Sel", "V_ADD_U32_sdwa", 9},
    {"Old", "V_MOV_B32_dpp", 1},
    {"DppCtrl", "V_MOV_B32_dpp", 3},
    {"Vdata", "BUFFER_STORE_DWORD_OFFEN", 0},
    {"Vaddr", "BUFFER_STORE_DWORD_OFFEN", 1},
    {"Srsrc", "BUFFER_STORE_DWORD_OFFEN", 2},
    {"Soffset", "BUFFER_STORE_DWORD_OFFEN", 3},
    {"Offset", "BUFFER_STORE_DWORD_OFFEN", 4},
    {"Cpol", "BUFFER_STORE_DWORD_OFFEN", 5},
    {"Saddr", "SCRATCH_LOAD_DWORD_SADDR", 1},
    {"Sbase", "S_LOAD_DWORD_IMM", 1},
    {"Addr", "DS_WRITE2_B32", 0},
    {"Data0", "DS_WRITE2_B32", 1},
    {"Data1", "DS_WRITE2_B32", 2},
};

class OpcodeWriter {
  // One GPU for each value of `Subtarget::class_mode` and of `Subtarget::encoding`, in order.
  Gpu Modes[5] = {Gpu("gfx900"), Gpu("gfx1030"), Gpu("gfx90a"), Gpu("gfx1250"),
                  Gpu("gfx1250", "+wavefrontsize64")};
  Gpu Encodings[10] = {Gpu("gfx600"),  Gpu("gfx803"), Gpu("gfx810"),  Gpu("gfx900"),
                       Gpu("gfx90a"),  Gpu("gfx942"), Gpu("gfx1030"), Gpu("gfx1100"),
                       Gpu("gfx1200"), Gpu("gfx1250")};
  const TargetInstrInfo &Instrs = *Modes[0].Instrs;
  const RegisterCodes &Codes;
  std::map<AMDGPU::OpName, const char *> Names;
  DistinctRows Operands, Shapes;

  static const GCNSubtarget &gcn(const Gpu &On) {
    return *reinterpret_cast<const GCNSubtarget *>(On.Subtarget);
  }

  void findNames() {
    StringMap<unsigned> Opcodes;
    for (unsigned Opcode = 0; Opcode < Instrs.getNumOpcodes(); ++Opcode)
      Opcodes[Instrs.getName(Opcode)] = Opcode;
    for (const Anchor &At : Anchors) {
      unsigned Number = 0;
      while (Number < 256 && AMDGPU::getNamedOperandIdx(Opcodes.at(At.Opcode),
                                                        AMDGPU::OpName(Number)) != At.Position)
        ++Number;
      require(Number < 256 && Names.emplace(AMDGPU::OpName(Number), At.Name).second,
              Twine(At.Name) + " is where its anchor says");
    }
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
        Classes.push_back(std::to_string(Mode.Instrs->getOpRegClassID(Info)));
    int Tie = Desc.getOperandConstraint(Position, MCOI::TIED_TO);
    bool EarlyClobber = Desc.getOperandConstraint(Position, MCOI::EARLY_CLOBBER) != -1;
    return Row + "\t" + std::to_string(Info.OperandType) + "\t" + join(Classes, " ") + "\t" +
           (Tie < 0 ? "" : std::to_string(Tie)) + "\t" + std::to_string(EarlyClobber);
  }

  std::string registers(ArrayRef<MCPhysReg> List) const {
    return join(map_range(List, [&](MCPhysReg Reg) { return std::to_string(Codes[Reg]); }), " ");
  }

  std::string shape(const MCInstrDesc &Desc) {
    std::vector<std::string> Numbers;
    for (int Position = 0; Position < Desc.NumOperands; ++Position)
      Numbers.push_back(Operands.number(operand(Desc, Position)));
    return utohexstr(Desc.getFlags()) + "\t" + utohexstr(Desc.TSFlags) + "\t" +
           std::to_string(Desc.getSize()) + "\t" + std::to_string(Desc.getNumDefs()) + "\t" +
           join(Numbers, " ") + "\t" + registers(Desc.implicit_defs()) + "\t" +
           registers(Desc.implicit_uses());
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

    unsigned Lacking = 0, Zeroing = 0;
    for (auto [Bit, On] : enumerate(Encodings)) {
      Lacking |= (reinterpret_cast<const SIInstrInfo *>(On.Instrs)->pseudoToMCOpcode(Opcode) < 0)
                 << Bit;
      Zeroing |= gcn(On).zeroesHigh16BitsOfDest(Opcode) << Bit;
    }
    if (Lacking)
      Row += " lacking=" + std::to_string(Lacking);
    if (Zeroing)
      Row += " zeroing=" + std::to_string(Zeroing);
    if (gcn(Modes[1]).getConstantBusLimit(Opcode) == 1)
      Row += " narrow_bus=1";
    return StringRef(Row).ltrim().str();
  }

public:
  OpcodeWriter(const std::string &Dir, const RegisterCodes &Codes)
      : Codes(Codes),
        Operands(Dir + "/operands.tsv",
                 "name, type, class in each mode, the definition it is tied to, early-clobber"),
        Shapes(Dir + "/shapes.tsv", "flags, target flags, bytes, definitions, operands, "
                                    "implicit definitions, implicit uses") {
    findNames();
  }

  void write(const std::string &Dir) {
    auto Table = openTable(Dir + "/opcodes.tsv",
                           "length of the prefix shared with the name above, rest of the name, "
                           "shape, traits");
    DistinctRows Traits(Dir + "/traits.tsv", "distances to related opcodes, and sets of encodings");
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
