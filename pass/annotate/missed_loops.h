#ifndef INSTR_ANNOTATE_MISSED_LOOPS_H
#define INSTR_ANNOTATE_MISSED_LOOPS_H

#include <llvm/Analysis/LoopInfo.h>

namespace instr {

// Makes up weights for innermost loops that training never entered, by which each gets a count of
// about `wanted`. The ways to them must have weights already.
void weighMissedLoops(llvm::ArrayRef<const llvm::Loop *> missed, const llvm::LoopInfo &loops,
                      uint64_t wanted, llvm::function_ref<bool(const llvm::Loop &)> wasEntered);

} // namespace instr
#endif
