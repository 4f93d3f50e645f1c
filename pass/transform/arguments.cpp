#include "transform/arguments.h"

#include "annotate/context_clones.h"
#include "support/remark.h"
#include "transform/forward_to_clone.h"
#include "transform/shortcut.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace instr {
namespace {

constexpr double MinArgumentShare = 0.9;
constexpr uint64_t MinArgumentCalls = 100; // Fewer show the input rather than the program.
constexpr unsigned MaxClonedSize = 1500;   // In instructions as Clang emits them.

// Whether the user's flags say that floating-point exceptions and exact results do not matter.
bool waivesExactArithmetic(const Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    return isa<FPMathOperator>(instruction) && instruction.hasNoNaNs() &&
           instruction.hasNoSignedZeros();
  });
}

// Whether the program could tell that the argument has become a constant. It can ask outright, with
// __builtin_constant_p. And floating-point arithmetic that LLVM folds raises no exception and
// ignores the rounding mode. This follows the value through variables and into the callees.
bool canNoticeConstant(const Argument &argument) {
  const bool mayFoldReals = waivesExactArithmetic(*argument.getParent());
  SmallSetVector<const Value *, 32> reached;
  reached.insert(&argument);
  for (size_t i = 0; i < reached.size(); i++) {
    const Value *value = reached[i];
    if (value->getType()->isFPOrFPVectorTy() && !mayFoldReals)
      return true;
    for (const Use &use : value->uses()) {
      const auto *call = dyn_cast<CallBase>(use.getUser());
      const Function *callee = call ? call->getCalledFunction() : nullptr;
      if (call && call->getIntrinsicID() == Intrinsic::is_constant)
        return true;
      if (callee && !callee->isDeclaration() && use.getOperandNo() < callee->arg_size())
        reached.insert(callee->getArg(use.getOperandNo()));
      const auto *store = dyn_cast<StoreInst>(use.getUser());
      if (store && use == store->getValueOperand() && isa<AllocaInst>(store->getPointerOperand()))
        reached.insert(store->getPointerOperand());
      // What is loaded from an array at a constant index is no constant.
      else if (!store && !isa<GetElementPtrInst>(use.getUser()))
        reached.insert(use.getUser());
    }
  }
  return false;
}

} // namespace

bool hasUsualValue(const Argument &argument, const fb_record &record,
                   const ProgramConstants &constants) {
  if (record.entry_count == 0 || record.counts[0] < MinArgumentCalls ||
      share(record.entries[0].count, record.counts[0]) < MinArgumentShare)
    return false;
  const int64_t usual = record.entries[0].value;
  // Of the floating-point values, only 0 and 1 make arithmetic cheaper.
  if (const auto *real = dyn_cast<ConstantFP>(constantOf(argument.getType(), usual)))
    return real->isZero() || real->isExactlyValue(1.0);
  return constants.isPublic(usual, /*isReal=*/false);
}

void specialiseArgument(Argument &argument, const fb_record &record) {
  Function &function = *argument.getParent();
  if (!function.getEntryCount() || function.getInstructionCount() > MaxClonedSize ||
      !canForward(function) || canNoticeConstant(argument))
    return;
  const fb_entry &top = record.entries[0];
  const double part = share(top.count, record.counts[0]);
  Constant *constant = constantOf(argument.getType(), top.value);

  ValueToValueMapTy map;
  Function *clone = cloneLocally(function, map, ".constant");
  clone->getArg(argument.getArgNo())->replaceAllUsesWith(constant);
  const uint64_t calls = function.getEntryCount()->getCount();
  clone->setEntryCount(static_cast<uint64_t>(part * static_cast<double>(calls)));

  const CallInst *call = forwardIf(
      function, *clone, [&](IRBuilder<> &builder) { return isSame(builder, &argument, constant); });
  remark(*call, "arguments", "argument {0} was {1} in {2:P0} of {3} calls", argument.getArgNo() + 1,
         isa<ConstantFP>(constant) ? static_cast<int64_t>(!constant->isZeroValue()) : top.value,
         part, calls);
}

} // namespace instr
