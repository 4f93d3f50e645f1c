#ifndef INSTR_CODEGEN_COUNTED_PASS_H
#define INSTR_CODEGEN_COUNTED_PASS_H

#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/CodeGen/LazyMachineBlockFrequencyInfo.h>
#include <llvm/CodeGen/MachineFunctionPass.h>

namespace instr {

// A pass over machine code that knows how often its basic blocks ran.
class CountedPass : public llvm::MachineFunctionPass {
public:
  llvm::StringRef getPassName() const override { return "instr"; }

  void getAnalysisUsage(llvm::AnalysisUsage &usage) const override {
    usage.addRequired<llvm::LazyMachineBlockFrequencyInfoPass>();
    usage.addRequired<llvm::ProfileSummaryInfoWrapperPass>();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

protected:
  explicit CountedPass(char &id) : MachineFunctionPass(id) {}

  // Each call may compute them anew.
  const llvm::MachineBlockFrequencyInfo &frequencies() const {
    return getAnalysis<llvm::LazyMachineBlockFrequencyInfoPass>().getBFI();
  }

  uint64_t hotCount() const {
    return getAnalysis<llvm::ProfileSummaryInfoWrapperPass>().getPSI().getOrCompHotCountThreshold();
  }
};

} // namespace instr
#endif
