#include "transform/comparators.h"

#include "annotate/context_clones.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace instr {
namespace {

// The parameters of qsort.
enum : uint8_t { Base, Count, Size, Comparator, Parameters };

// Beside a longer comparator, the cost of the library's own work is small.
constexpr unsigned LongestComparator = 200;

bool hasComparatorType(const Function &function) {
  const FunctionType *type = function.getFunctionType();
  return function.getCallingConv() == CallingConv::C && !type->isVarArg() &&
         type->getReturnType()->isIntegerTy(32) && type->getNumParams() == 2 &&
         all_of(function.args(), [](const Argument &parameter) {
           return parameter.getType()->isPointerTy() && !parameter.hasPassPointeeByValueCopyAttr();
         });
}

} // namespace

Function *inlinableComparator(const CallBase &call) {
  if (call.arg_size() != Parameters)
    return nullptr;
  const auto *size = dyn_cast<ConstantInt>(call.getArgOperand(Size));
  auto *comparator = dyn_cast<Function>(call.getArgOperand(Comparator));
  if (!size || size->isZero() || !comparator || comparator->isDeclaration() ||
      comparator->isInterposable() || !hasComparatorType(*comparator) ||
      comparator->hasFnAttribute(Attribute::NoInline) ||
      comparator->getInstructionCount() > LongestComparator || !canClone(*comparator))
    return nullptr;
  // A fast path has no way to the call's landing pad.
  return isa<InvokeInst>(call) && !comparator->doesNotThrow() ? nullptr : comparator;
}

void specialiseForComparator(CallBase &call, Function &comparator) {
  if (!is_contained(call.args(), &comparator))
    return;
  ValueToValueMapTy clones;
  Function *copy = cloneLocally(*call.getCalledFunction(), clones, "");
  copy->setName("instr.sort." + comparator.getName());
  call.setCalledFunction(copy);
  for (const unsigned i : {Size, Comparator})
    copy->getArg(i)->replaceAllUsesWith(call.getArgOperand(i));

  // The copy is compiled as the comparator was, with its processor features and its hardening.
  AttrBuilder attributes(copy->getContext());
  for (const Attribute &attribute : comparator.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute() && !attribute.getKindAsString().starts_with("instr-"))
      attributes.addAttribute(attribute);
  copy->addFnAttrs(attributes);
  AttributeFuncs::mergeAttributesForInlining(*copy, comparator);
  if (!comparator.doesNotThrow()) {
    copy->removeFnAttr(Attribute::NoUnwind);
    call.removeFnAttr(Attribute::NoUnwind);
  }

  SmallVector<CallBase *> comparisons;
  for (Instruction &instruction : instructions(*copy))
    if (auto *inner = dyn_cast<CallBase>(&instruction);
        inner && inner->getCalledFunction() == &comparator)
      comparisons.push_back(inner);
  for (CallBase *comparison : comparisons) {
    comparison->removeFnAttr(Attribute::NoUnwind);
    InlineFunctionInfo inlined;
    InlineFunction(*comparison, inlined);
  }
  // The copy has no source of its own in which the comparator's positions could be nested.
  stripDebugInfo(*copy);
}

} // namespace instr
