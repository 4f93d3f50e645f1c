#include "support/probe.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace instr {

constexpr unsigned NumberOperand = 3;

CallInst *insertProbe(uint32_t number, Value *operand, Instruction *position) {
  IRBuilder<> builder(position);
  // The inliner extends this location, and so tells each copy of the probe where it came from.
  if (DISubprogram *program = position->getFunction()->getSubprogram();
      program && !position->getDebugLoc())
    builder.SetCurrentDebugLocation(DILocation::get(builder.getContext(), 0, 0, program));
  if (!operand)
    operand = builder.getTrue();
  Constant *null = Constant::getNullValue(builder.getPtrTy());
  CallInst *probe =
      builder.CreateIntrinsic(Intrinsic::annotation, {operand->getType(), builder.getPtrTy()},
                              {operand, null, null, builder.getInt32(number)});
  probe->addFnAttr(Attribute::NoMerge);
  return probe;
}

// A program's own __builtin_annotation has a string where a probe has null.
std::optional<uint32_t> probeNumber(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  if (!call || call->getIntrinsicID() != Intrinsic::annotation ||
      !isa<ConstantPointerNull>(call->getArgOperand(1)))
    return std::nullopt;
  return cast<ConstantInt>(call->getArgOperand(NumberOperand))->getZExtValue();
}

const DILocation *inlinedAt(const Instruction &probe) {
  const DILocation *location = probe.getDebugLoc();
  return location ? location->getInlinedAt() : nullptr;
}

void renumberProbe(Instruction &probe, uint32_t number) {
  probe.setOperand(NumberOperand, ConstantInt::get(Type::getInt32Ty(probe.getContext()), number));
}

void eraseProbe(Instruction &probe) {
  Value *operand = probeOperand(probe);
  probe.eraseFromParent();
  RecursivelyDeleteTriviallyDeadInstructions(operand);
}

} // namespace instr
