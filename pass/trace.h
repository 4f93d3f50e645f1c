// The costly extras: collect=memory-trace, call-trace and dead-writes. They instrument the program
// as the optimiser leaves it.
#ifndef INSTR_TRACE_PASS_H
#define INSTR_TRACE_PASS_H

#include "options.h"

#include <memory>

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace instr {

class Unit;

// A trace that is switched off must run the original code, which has no counters.
inline bool wantsCounts(const Options &options) {
  return !(options.memoryTrace || options.callTrace) || options.deadWrites || options.strides ||
         options.probesAsCalls;
}

// Adds nothing unless an extra is asked for. Call it after adding all other passes.
void addTracingPasses(llvm::PassBuilder &builder, const std::shared_ptr<Unit> &unit);

} // namespace instr
#endif
