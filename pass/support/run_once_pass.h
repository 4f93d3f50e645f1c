// Makes a module pass of a function.
#ifndef INSTR_SUPPORT_RUN_ONCE_PASS_H
#define INSTR_SUPPORT_RUN_ONCE_PASS_H

#include <llvm/IR/PassManager.h>

namespace instr {

// Runs a step once, at every -O level. A fat LTO object goes through the pipeline twice.
class RunOncePass : public llvm::PassInfoMixin<RunOncePass> {
public:
  using Action = std::function<void(llvm::Module &, llvm::ModuleAnalysisManager &)>;

  explicit RunOncePass(Action action) : action(std::make_shared<Action>(std::move(action))) {}

  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &analyses) {
    if (!*action)
      return llvm::PreservedAnalyses::all();
    std::exchange(*action, nullptr)(module, analyses);
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }

private:
  std::shared_ptr<Action> action;
};

inline llvm::FunctionAnalysisManager &functionAnalyses(llvm::Module &module,
                                                       llvm::ModuleAnalysisManager &analyses) {
  return analyses.getResult<llvm::FunctionAnalysisManagerModuleProxy>(module).getManager();
}

} // namespace instr
#endif
