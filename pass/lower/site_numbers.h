// Numbers the calls of optimised code, and writes the numbers where the runtime finds them when it
// walks the stack. See abi/heap_abi.h.
#ifndef INSTR_LOWER_SITE_NUMBERS_H
#define INSTR_LOWER_SITE_NUMBERS_H

#include "instrument/instrumentation_state.h"

#include <llvm/Analysis/TargetLibraryInfo.h>

namespace instr {

class SiteNumbers {
public:
  SiteNumbers(const llvm::Module &module, const InstrumentationState &training);

  uint32_t numberOf(const llvm::CallBase &call) const;

  // Marks each call in `function` under which instrumented code may allocate.
  void markCalls(llvm::Function &function) const;

private:
  const InstrumentationState &training;
  const llvm::TargetLibraryInfoImpl library;
  std::vector<uint64_t> functionHashes;
};

} // namespace instr
#endif
