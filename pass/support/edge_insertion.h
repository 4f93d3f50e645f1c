// Places for code on a control-flow edge.
#ifndef INSTR_SUPPORT_EDGE_INSERTION_H
#define INSTR_SUPPORT_EDGE_INSERTION_H

namespace llvm {
class Instruction;
} // namespace llvm

namespace instr {

// Code inserted before the result runs exactly when `terminator` goes to its successor number
// `successor`. Splits the edge if it must. The edge may not be an unwind or an indirectbr's.
llvm::Instruction *positionOnEdge(llvm::Instruction &terminator, unsigned successor);

} // namespace instr
#endif
