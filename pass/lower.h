#ifndef INSTR_LOWER_H
#define INSTR_LOWER_H

#include "counters.h"
#include "tail_calls.h"

#include <llvm/IR/PassManager.h>

namespace instr {

struct Lowering {
  const Training &training;
  const Returning &returning;
  const CallSet &tailCalls;
  Image &image;
  ModuleData &data;
};

// Replaces a function's probes with counters on the edges off a spanning tree.
void lowerProbes(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
                 const Lowering &context);

} // namespace instr
#endif
