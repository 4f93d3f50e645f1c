// Schedules the costly kinds of instrumentation: traces, dead writes and repeats.
// They run last, so they see the program as the optimiser leaves it.
#ifndef INSTR_PLUGIN_TRACE_PIPELINE_H
#define INSTR_PLUGIN_TRACE_PIPELINE_H

#include "support/options.h"

#include <memory>

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace instr {

class Compilation;

// A traced build has no ordinary counters unless it needs them for something else, so that it runs
// at full speed while the trace is switched off.
inline bool wantsCounts(const Options &options) {
  return !(options.memoryTrace || options.callTrace) || options.needsShadow() || options.strides ||
         options.probesAsCalls;
}

// Adds no pass unless one of these kinds is asked for. Call it after adding all other passes.
void addTracingPasses(llvm::PassBuilder &builder, const std::shared_ptr<Compilation> &compilation);

} // namespace instr
#endif
