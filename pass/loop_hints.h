// Uses measured trip counts and strides to steer unrolling and vectorising, align loops and
// prefetch.
#ifndef INSTR_LOOP_HINTS_H
#define INSTR_LOOP_HINTS_H

#include "sites.h"

#include <llvm/IR/PassManager.h>

namespace instr {

// Whether a loop's metadata holds a pragma of the programmer's, or a hint of ours.
bool hasHints(const llvm::MDNode *loop);

// Adds loop metadata. `trips` is the histogram of trip counts, and `iterations` is their exact sum.
void hintLoop(const LoopSite &site, const fb_record &trips, uint64_t iterations,
              const Options &options);

// Call this after optimisation. It emits a remark for each loop on which a hint has had its effect.
void reportLoopHints(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

// Call this after optimisation. It aligns each small, hot and long-running loop to a cache line.
void alignLoops(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
                uint64_t hotCount);

// Prefetches what lies `distance` bytes from the address of a load or store. Returns false, and
// does nothing, if the processor has no prefetch instruction or the memory may be a device's.
bool prefetchBeside(llvm::Instruction &access, int64_t distance);

void prefetch(const AccessSite &site, const fb_record &strides);

} // namespace instr
#endif
