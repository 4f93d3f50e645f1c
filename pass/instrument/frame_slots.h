// Keeps instrumentation from enlarging the stack frames of unoptimised functions.
//
// At -O0 the register allocator gives a stack slot to each value that lives across a call or into
// another block, and never reuses a slot. Instrumentation adds many calls and splits many blocks,
// so a frame would grow with every site, and deep recursion would overflow the stack.
#ifndef INSTR_INSTRUMENT_FRAME_SLOTS_H
#define INSTR_INSTRUMENT_FRAME_SLOTS_H

namespace llvm {
class AllocaInst;
class Function;
class Instruction;
} // namespace llvm

namespace instr {

// Marks a variable that instrumentation has added, so that it may share a slot with others.
void markShareable(llvm::AllocaInst &variable);

// The first instruction from `position` on that does more than move values into local variables.
// Code inserted there finds arguments and call results already stored, so they need no slots.
llvm::Instruction *skipMovesToVariables(llvm::Instruction *position);

// Puts the values that would be spilled, and the marked variables, in as few slots as it can.
void shareFrameSlots(llvm::Function &function);

} // namespace instr
#endif
