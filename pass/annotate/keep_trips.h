// Keeps each loop's trip count through LLVM's simplification.
//
// Jump threading subtracts estimated counts from one another, and scales up what is left. So a
// small error becomes the probability of an edge that is hardly ever taken, such as the exit of a
// loop that runs until its input ends. The loop then seems to make a few hundred trips, and all the
// code in it seems cold. Loop rotation, which assumes that a loop has one exit, can err as far the
// other way, and so can constant propagation that removes the usual exit. The old count is the
// better guess in each case, so it is restored as far as the exits' own weights can do that.
#ifndef INSTR_ANNOTATE_KEEP_TRIPS_H
#define INSTR_ANNOTATE_KEEP_TRIPS_H

#include <llvm/Passes/PassBuilder.h>

namespace instr {

void keepTripCounts(llvm::PassBuilder &builder);

} // namespace instr
#endif
