// Counts by calling small functions, of which an image has one for each kind of update. A call runs
// more slowly than inline code, but adds no block and no inline assembly, so it compiles several
// times faster. Each of these functions first gives the thread a shard, unless it has one.
#ifndef INSTR_LOWER_OUTLINED_COUNTS_H
#define INSTR_LOWER_OUTLINED_COUNTS_H

#include "lower/count.h"

namespace instr {

// The count must not be a Load or a Store.
void countByCall(const Count &count, const Body &body, const Lowering &context);

void attachByCall(llvm::Instruction *position, const Lowering &context);
void stampByCall(llvm::Instruction *position, const Body &body, const Lowering &context);

} // namespace instr
#endif
