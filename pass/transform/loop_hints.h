// Uses measured trip counts to steer unrolling and vectorising, and to align loops.
#ifndef INSTR_TRANSFORM_LOOP_HINTS_H
#define INSTR_TRANSFORM_LOOP_HINTS_H

#include "sites/sites.h"

#include <llvm/IR/PassManager.h>

namespace instr {

// Adds loop metadata. `trips` is the histogram of trip counts, and `loop` has the exact counts.
void hintLoop(const LoopSite &site, const fb_record &trips, const fb_record &loop,
              const Options &options);

// Call this just before vectorising. LLVM masks off the spare lanes of a loop that averages few
// trips. Where the processor has no masked store, each lane then gets a branch and a store of its
// own, which is several times slower than the scalar loop.
void keepShortStoresScalar(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

// Call this after vectorising. LLVM gives no weights to a loop for the trips that a vector loop
// leaves over, if it expects that loop not to repeat. Such a loop would then count as making 32
// trips.
void weighEpilogues(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

// Call this after optimisation. It emits a remark for each loop on which a hint has had its effect.
void reportLoopHints(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

// Call this after optimisation. It aligns each small, hot and long-running loop to a cache line.
void alignLoops(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
                uint64_t hotCount);

} // namespace instr
#endif
