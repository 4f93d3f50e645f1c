// Where instrumented code may find itself on a thread that has no shard yet, and must test for
// that.
#ifndef INSTR_LOWER_ATTACHMENT_H
#define INSTR_LOWER_ATTACHMENT_H

#include "lower/tail_calls.h"

namespace instr {

// Whether the function may be the first instrumented one of its image that a thread enters.
bool mayComeFirst(const llvm::Function &function);

// Whether a fiber may be suspended during `call`, and come back from it on a thread without a
// shard.
bool mayReturnWithoutShard(const llvm::Instruction &call, const MayNotReturn &returning,
                           const CallSet &tailCalls);

} // namespace instr
#endif
