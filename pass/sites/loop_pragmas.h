#ifndef INSTR_SITES_LOOP_PRAGMAS_H
#define INSTR_SITES_LOOP_PRAGMAS_H

#include <llvm/IR/Metadata.h>

namespace instr {

// Whether a loop's metadata holds a pragma of the programmer's, or a hint of ours.
bool hasHints(const llvm::MDNode *loop);

} // namespace instr
#endif
