#include "support/program_constants.h"

#include "abi/public_values.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace instr {
namespace {

// A list of primes for a hash table's sizes is shorter. Longer ones are lookup tables.
constexpr unsigned MaxListLength = 128;

void addNumbers(const Value *value, std::vector<uint64_t> &found) {
  if (!isa<Constant>(value) || isa<GlobalValue>(value))
    return;
  if (const auto *integer = dyn_cast<ConstantInt>(value); integer && integer->getBitWidth() <= 64) {
    // IR does not say whether the number is signed.
    for (const uint64_t widened :
         {integer->getZExtValue(), static_cast<uint64_t>(integer->getSExtValue())})
      if (!instr_is_plain_integer(widened))
        found.push_back(widened);
  } else if (const auto *real = dyn_cast<ConstantFP>(value);
             real && (real->getType()->isFloatTy() || real->getType()->isDoubleTy())) {
    if (const auto bits = bit_cast<uint64_t>(real->getValueAPF().convertToDouble());
        !instr_is_plain_real(bits))
      found.push_back(bits);
  } else if (const auto *list = dyn_cast<ConstantDataArray>(value)) {
    if (list->getElementByteSize() >= 4 && list->getNumElements() <= MaxListLength)
      for (unsigned i = 0; i < list->getNumElements(); i++)
        addNumbers(list->getElementAsConstant(i), found);
  } else if (const auto *aggregate = dyn_cast<ConstantAggregate>(value);
             aggregate && aggregate->getNumOperands() <= MaxListLength) {
    for (const Value *element : aggregate->operands())
      addNumbers(element, found);
  }
}

} // namespace

ProgramConstants::ProgramConstants(const Module &module) {
  for (const GlobalVariable &variable : module.globals())
    if (variable.hasInitializer())
      addNumbers(variable.getInitializer(), sorted);
  for (const Function &function : module)
    for (const Instruction &instruction : instructions(function))
      if (isa<CallBase, StoreInst, ReturnInst, SelectInst, PHINode>(instruction) &&
          !instruction.isLifetimeStartOrEnd())
        for (const Value *operand : instruction.operands())
          addNumbers(operand, sorted);
  llvm::sort(sorted);
  sorted.erase(llvm::unique(sorted), sorted.end());
}

bool ProgramConstants::isPublic(uint64_t value, bool isReal) const {
  return (isReal ? instr_is_plain_real(value) : instr_is_plain_integer(value)) ||
         llvm::binary_search(sorted, value);
}

} // namespace instr
