#include "lower/plain_return.h"

#include "support/probe.h"

#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace instr {
namespace {

// The passes of LLVM's pipeline that remove control flow, with the options of their last runs.
constexpr const char *FoldingPipeline =
    "simplifycfg,instcombine<no-verify-fixpoint>,correlated-propagation,early-cse,adce,"
    "loop(loop-deletion),simplifycfg<switch-range-to-icmp;forward-switch-cond;no-keep-loops;"
    "hoist-common-insts;sink-common-insts>,instcombine<no-verify-fixpoint>,simplifycfg";

// Probes, lifetime markers and assumptions can be left out without changing what a program does.
bool isOnlyAnnotation(const Instruction &instruction) {
  const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return intrinsic && intrinsic->use_empty() &&
         (intrinsic->isAssumeLikeIntrinsic() || probeNumber(instruction));
}

} // namespace

struct Simplifier::Passes {
  Passes() {
    builder.registerModuleAnalyses(modules);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
    cantFail(builder.parsePassPipeline(pipeline, FoldingPipeline));
  }

  PassBuilder builder;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  FunctionPassManager pipeline;
};

Simplifier::Simplifier() = default;
Simplifier::~Simplifier() = default;

void Simplifier::run(Function &function) {
  if (!passes)
    passes = std::make_unique<Passes>();
  passes->pipeline.run(function, passes->functions);
  passes->functions.clear();
}

PlainReturn::PlainReturn(const Continuation &continuation, Simplifier &simplifier)
    : continuation(continuation) {
  if (continuation.isStraight) {
    path =
        pathToReturn(cast<CallInst>(continuation.call()), [](const Instruction &) { return true; });
    return;
  }
  copyWithoutProbes();
  simplifier.run(*scratch);
  for (Instruction &instruction : scratch->getEntryBlock())
    if (auto *call = dyn_cast<CallInst>(&instruction);
        call && call->getCalledOperand() == scratch->getArg(inputs.size()))
      path = pathToReturn(*call, [](const Instruction &later) { return !definedCallee(later); });
  if (path && any_of(scratch->getEntryBlock(), definedCallee))
    path.reset();
}

PlainReturn::~PlainReturn() {
  if (scratch)
    scratch->eraseFromParent();
}

// The values that come from before the call become parameters. So does the callee, which keeps the
// passes from changing the call itself.
void PlainReturn::copyWithoutProbes() {
  CallBase &call = continuation.call();
  Function &caller = *call.getFunction();
  LLVMContext &context = caller.getContext();
  for (Instruction *instruction : continuation.instructions)
    for (Value *operand : instruction->operands())
      if (auto *definition = dyn_cast<Instruction>(operand);
          definition ? !continuation.instructions.contains(definition) ||
                           continuation.movable.contains(definition)
                     : isa<Argument>(operand))
        inputs.insert(operand);
  SmallVector<Type *> parameters;
  for (const Value *input : inputs)
    parameters.push_back(input->getType());
  parameters.push_back(call.getCalledOperand()->getType());
  scratch = Function::Create(FunctionType::get(caller.getReturnType(), parameters, false),
                             GlobalValue::ExternalLinkage, "", caller.getParent());
  scratch->setAttributes(AttributeList::get(context, caller.getAttributes().getFnAttrs(), {}, {}));
  if (caller.hasPersonalityFn())
    scratch->setPersonalityFn(caller.getPersonalityFn());

  ValueToValueMapTy copies;
  for (const auto &[i, input] : enumerate(inputs))
    copies[input] = scratch->getArg(i);
  continuation.copyInto(*scratch, copies);
  auto *opaque = cast<CallBase>(copies[&call]);
  opaque->setCalledOperand(scratch->getArg(inputs.size()));
  opaque->setAttributes(AttributeList::get(context, {}, call.getAttributes().getRetAttrs(), {}));
  for (const auto &[i, input] : enumerate(inputs))
    if (auto *copy = dyn_cast<Instruction>(copies[input]))
      copy->replaceAllUsesWith(scratch->getArg(i));
  for (BasicBlock &block : *scratch)
    for (Instruction &copy : make_early_inc_range(block))
      if (isOnlyAnnotation(copy))
        copy.eraseFromParent();
      else if (definedCallee(copy)) // It is harmless, so it can go if its result is not used.
        cast<CallBase>(copy).setMemoryEffects(MemoryEffects::readOnly());
}

// Takes a value on the path to the one that it stands for in the caller, if there is one.
Value *PlainReturn::originalOf(Value *value) const {
  value = path->resolve(value);
  const auto *parameter = dyn_cast<Argument>(value);
  return parameter && scratch ? inputs[parameter->getArgNo()] : value;
}

bool PlainReturn::followsCall(Value *value) const {
  return value == path->call || (is_contained(path->instructions, value) &&
                                 !continuation.movable.contains(cast<Instruction>(value)));
}

bool PlainReturn::isResultInSameRegisters(Value *value) const {
  while (followsCall(value) &&
         isa<TruncInst, BitCastInst, PtrToIntInst, IntToPtrInst, ExtractValueInst, InsertValueInst>(
             value))
    value = path->resolve(cast<Instruction>(value)->getOperand(isa<InsertValueInst>(value)));
  return value == path->call;
}

PlainReturn::Shape PlainReturn::shape() const {
  if (!path)
    return NotTail;
  Value *value = path->returned();
  if (path->returnsResult() || isResultInSameRegisters(value) ||
      originalOf(value) == continuation.call().getReturnedArgOperand())
    return TailCall;
  if (!followsCall(value))
    return OtherValue;
  const auto *step = cast<Instruction>(value);
  return step->isAssociative() && step->isCommutative() &&
                 (path->resolve(step->getOperand(0)) == path->call) !=
                     (path->resolve(step->getOperand(1)) == path->call)
             ? Accumulator
             : NotTail;
}

CallInst *PlainReturn::emit(IRBuilder<> &builder, const ValueToValueMapTy &moved) const {
  DenseMap<Value *, Value *> copies;
  const auto insert = [&](Instruction *copy) {
    copy->insertInto(builder.GetInsertBlock(), builder.GetInsertPoint());
    return copy;
  };
  const auto emitCopy = [&](Instruction *instruction) {
    if (isOnlyAnnotation(*instruction) || continuation.movable.contains(instruction))
      return;
    Instruction *copy = insert(instruction->clone());
    for (Use &operand : copy->operands()) {
      Value *original = originalOf(operand);
      Value *replacement = copies.lookup(original);
      operand = replacement             ? replacement
                : moved.count(original) ? &*moved.lookup(original)
                                        : original;
    }
    copies[instruction] = copy;
  };

  // The passes may have put instructions before the call.
  if (scratch)
    for (Instruction &instruction :
         make_range(scratch->getEntryBlock().begin(), path->call->getIterator()))
      emitCopy(&instruction);
  CallBase &call = continuation.call();
  auto *invoke = dyn_cast<InvokeInst>(&call);
  Instruction *tailCall = insert(invoke ? createCallMatchingInvoke(invoke) : call.clone());
  copies[path->call] = tailCall;
  for (Instruction *instruction : path->instructions)
    emitCopy(instruction);
  emitCopy(path->exit);
  return cast<CallInst>(tailCall);
}

} // namespace instr
