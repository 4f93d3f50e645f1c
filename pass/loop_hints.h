// What trip counts and strides say about a loop.
#ifndef INSTR_LOOP_HINTS_H
#define INSTR_LOOP_HINTS_H

#include "sites.h"

#include <llvm/IR/PassManager.h>

namespace instr {

// Whether a loop's metadata holds a pragma of the programmer's, or a hint of ours.
bool hasHints(const llvm::MDNode *loop);

// `trips` is the loop's histogram, and `iterations` the sum of all its trips.
void hintLoop(const LoopSite &site, const fb_record &trips, uint64_t iterations,
              const Options &options);

// After optimisation. Starts each small, hot and long-running loop on a cache line of its own.
void alignLoops(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
                uint64_t hotCount);

// Fetches what lies `distance` bytes from the address of a load or store.
void prefetchBeside(llvm::Instruction &access, int64_t distance);

void prefetch(const AccessSite &site, const fb_record &strides);

} // namespace instr
#endif
