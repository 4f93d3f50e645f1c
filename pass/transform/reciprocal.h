// Division by a variable that seldom changes, as a multiplication by its reciprocal. The reciprocal
// is worked out at run time, so the binary holds no value from training and serves any input.
#ifndef INSTR_TRANSFORM_RECIPROCAL_H
#define INSTR_TRANSFORM_RECIPROCAL_H

namespace llvm {
class Instruction;
} // namespace llvm

namespace instr {

// The share of the divisions that must keep their divisor for a reciprocal to pay.
constexpr double MinSteadiness = 0.95;

bool canUseReciprocal(const llvm::Instruction &division);
void useReciprocal(llvm::Instruction &division);

} // namespace instr
#endif
