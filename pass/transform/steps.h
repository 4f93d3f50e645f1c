// Guesses that a cursor moves by one, as it does through UTF-8 text that is mostly ASCII.
#ifndef INSTR_TRANSFORM_STEPS_H
#define INSTR_TRANSFORM_STEPS_H

#include <instr/feedback.h>
#include <llvm/IR/Instruction.h>

namespace instr {

// `record` says how often the step of this addition was 1.
void guessStep(llvm::Instruction &addition, const fb_record &record);

} // namespace instr
#endif
