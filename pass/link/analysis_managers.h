// The analyses for a module that is in no pipeline of LLVM's.
#ifndef INSTR_LINK_ANALYSIS_MANAGERS_H
#define INSTR_LINK_ANALYSIS_MANAGERS_H

#include <llvm/Passes/PassBuilder.h>

namespace instr {

struct AnalysisManagers {
  explicit AnalysisManagers(llvm::PassBuilder &builder) {
    builder.registerModuleAnalyses(ofModule);
    builder.registerCGSCCAnalyses(ofCycles);
    builder.registerFunctionAnalyses(ofFunctions);
    builder.registerLoopAnalyses(ofLoops);
    builder.crossRegisterProxies(ofLoops, ofFunctions, ofCycles, ofModule);
  }

  // Each refers to those before it, so they must be destroyed from the last to the first.
  llvm::LoopAnalysisManager ofLoops;
  llvm::FunctionAnalysisManager ofFunctions;
  llvm::CGSCCAnalysisManager ofCycles;
  llvm::ModuleAnalysisManager ofModule;
};

} // namespace instr
#endif
