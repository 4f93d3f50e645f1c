#include "link/code_generator_hook.h"

#if LLVM_VERSION_MAJOR >= 21

#include "annotate/irreducible.h"
#include "codegen/machine_pass.h"
#include "link/analysis_managers.h"
#include "transform/after_inlining.h"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Pass.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>

using namespace llvm;

namespace instr {
namespace {

// The code generator still uses the legacy pass manager, so this sets up the new one's analyses.
class FinishPass : public ModulePass {
public:
  explicit FinishPass(TargetMachine &machine) : ModulePass(id), machine(machine) {}

  StringRef getPassName() const override { return "instr-finish"; }

  bool runOnModule(Module &module) override {
    if (!needsFinishing(module))
      return false;
    PassBuilder builder(&machine);
    AnalysisManagers analyses(builder);
    finishOptimising(module, analyses.ofModule);
    return true;
  }

private:
  static inline char id = 0;
  TargetMachine &machine;
};

void addToCodeGenerator(TargetMachine &machine, PassManagerBase &manager,
                        TargetPassConfig *config) {
  manager.add(new FinishPass(machine));
  addMachinePasses(machine, *config);
}

} // namespace

void hookIntoCodeGenerator() {
  solveIrreducibleCounts();
  static const RegisterTargetPassConfigCallback hook(addToCodeGenerator);
}

} // namespace instr

#else

void instr::hookIntoCodeGenerator() {}

#endif
