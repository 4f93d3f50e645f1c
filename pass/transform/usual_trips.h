// A short loop whose length is a variable often has one length, or a few. With a constant length it
// can be unrolled completely, or vectorised without a remainder.
#ifndef INSTR_TRANSFORM_USUAL_TRIPS_H
#define INSTR_TRANSFORM_USUAL_TRIPS_H

#include <instr/feedback.h>

#include <llvm/IR/Metadata.h>
#include <llvm/IR/PassManager.h>

namespace instr {

// A property for the loop's metadata that names its usual trip counts, or null if it has none.
// `trips` is the histogram that was sampled, and `loop` has the exact counts.
llvm::MDNode *usualTripsProperty(llvm::LLVMContext &context, const fb_record &trips,
                                 const fb_record &loop);

// Gives each hot loop with that property a copy for each usual trip count. Call this between
// inlining and unrolling.
void copyLoopsForUsualTrips(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
                            double instructionPrice);

} // namespace instr
#endif
