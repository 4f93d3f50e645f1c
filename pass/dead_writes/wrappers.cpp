#include "dead_writes/wrappers.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace instr {
namespace {

// Returns all that a value may be computed from, by way of arithmetic and local variables.
SetVector<const Value *> ingredientsOf(const Value *result) {
  SetVector<const Value *> found;
  found.insert(result);
  for (size_t i = 0; i < found.size(); i++) {
    const Value *value = found[i];
    if (const auto *load = dyn_cast<LoadInst>(value)) {
      if (const auto *local = dyn_cast<AllocaInst>(load->getPointerOperand()))
        for (const User *user : local->users())
          if (const auto *store = dyn_cast<StoreInst>(user))
            found.insert(store->getValueOperand());
    } else if (const auto *step = dyn_cast<GetElementPtrInst>(value)) {
      found.insert(step->getPointerOperand());
    } else if (isa<BinaryOperator, CastInst, PHINode, SelectInst>(value)) {
      for (const Value *operand : cast<User>(value)->operands())
        found.insert(operand);
    }
  }
  return found;
}

// The size is an integer parameter or, for strdup, the length of a string.
bool passesSizeOn(const CallBase &call) {
  const bool copiesString = call.getCalledOperand()->getName() == "strdup";
  return any_of(call.args(), [&](const Value *argument) {
    return any_of(ingredientsOf(argument), [&](const Value *source) {
      return isa<Argument>(source) && (copiesString || source->getType()->isIntegerTy());
    });
  });
}

} // namespace

void noteWrappers(Module &module, SourceNotes &notes) {
  for (const Function &function : module)
    for (const BasicBlock &block : function)
      if (const auto *exit = dyn_cast<ReturnInst>(block.getTerminator());
          exit && function.getReturnType()->isPointerTy())
        for (const Value *source : ingredientsOf(exit->getReturnValue()))
          if (const auto *call = dyn_cast<CallBase>(source);
              call && call->getDebugLoc() && passesSizeOn(*call))
            notes.wrappedCalls.insert(SourceNotes::positionOf(*call->getDebugLoc()));
}

} // namespace instr
