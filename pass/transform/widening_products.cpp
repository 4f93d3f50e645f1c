// x86 multiplies 32-bit lanes to 64 bits in one instruction, which fixed-point code relies on. But
// the back end looks at one basic block at a time. Once a factor's extension has been moved out of
// the loop, it makes a full 64-bit product from three multiplications, three shifts and two sums.
#include "transform/widening_products.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

using namespace llvm;

namespace instr {
namespace {

constexpr unsigned HalfBits = 32;

// LLVM's own analysis gives up on a vector that is put together from many lanes.
bool fitsHalf(const Value *value, const DataLayout &layout) {
  for (; const auto *insertion = dyn_cast<InsertElementInst>(value);
       value = insertion->getOperand(0))
    if (!fitsHalf(insertion->getOperand(1), layout))
      return false;
  return isa<PoisonValue>(value) || ComputeNumSignBits(value, layout) > HalfBits;
}

// The extension is repeated beside the product, where the back end drops it again.
bool markFactors(Instruction &product) {
  if (!all_of(product.operand_values(),
              [&](const Value *factor) { return fitsHalf(factor, product.getDataLayout()); }))
    return false;
  IRBuilder<> builder(&product);
  for (Use &factor : product.operands())
    if (!isa<Constant>(factor))
      factor = builder.CreateAShr(builder.CreateShl(factor, HalfBits), HalfBits);
  return true;
}

} // namespace

unsigned markWideningProducts(Function &function) {
  if (!Triple(function.getParent()->getTargetTriple()).isX86())
    return 0;
  unsigned changes = 0;
  for (Instruction &instruction : instructions(function))
    if (instruction.getOpcode() == Instruction::Mul && instruction.getType()->isVectorTy() &&
        instruction.getType()->getScalarSizeInBits() == 2 * HalfBits)
      changes += markFactors(instruction);
  return changes;
}

} // namespace instr
