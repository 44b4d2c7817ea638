// Writes what LLVM knows about AMDGPU as the tables that difftest-amdgpu is built from.

#include "opcodes.h"
#include "registers.h"

#include "llvm/IR/Intrinsics.h"

extern "C" void LLVMInitializeAMDGPUTargetInfo(), LLVMInitializeAMDGPUTarget(),
    LLVMInitializeAMDGPUTargetMC();

static void writeProcessors(const std::string &Dir, const TargetSubtargetInfo &Subtarget) {
  ArrayRef<SubtargetFeatureKV> Features = Subtarget.getAllProcessorFeatures();
  auto rows = [&](const FeatureBitArray &Implied) {
    std::set<unsigned> Rows;
    for (auto [Row, Feature] : enumerate(Features))
      if (Implied.getAsBitset().test(Feature.Value))
        Rows.insert(Row);
    return runs(Rows);
  };
  auto FeatureTable = openTable(Dir + "/features.tsv", "name, features that it implies");
  for (const SubtargetFeatureKV &Feature : Features)
    FeatureTable << Feature.Key << '\t' << rows(Feature.Implies) << '\n';
  auto GpuTable = openTable(Dir + "/gpus.tsv", "name, features");
  for (const SubtargetSubTypeKV &Processor : Subtarget.getAllProcessorDescriptions())
    GpuTable << Processor.Key << '\t' << rows(Processor.Implies) << '\n';
}

static void writeIntrinsics(const std::string &Dir) {
  auto Table = openTable(Dir + "/intrinsics.tsv", "name, without the types of an overload");
  for (Intrinsic::ID Id = 1; Id < Intrinsic::num_intrinsics; ++Id) {
    StringRef Name = Intrinsic::getBaseName(Id);
    if (!Intrinsic::isTargetIntrinsic(Id) || Name.starts_with("llvm.amdgcn."))
      Table << Name.str() << '\n';
  }
}

int main(int Count, char **Arguments) {
  require(Count == 2, "the only argument is the folder to write to");
  std::string Dir = Arguments[1];
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();

  Gpu Any("gfx900");
  RegisterCodes Codes(*Any.Regs);
  writeProcessors(Dir, *Any.Subtarget);
  writeIntrinsics(Dir);
  writeRegisters(Dir, *Any.Regs, Codes);
  writeClasses(Dir, *Any.Regs, Codes);
  OpcodeWriter(Dir, Codes).write(Dir);
}
