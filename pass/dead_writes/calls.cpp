#include "dead_writes/calls.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {
namespace {

Instruction *positionAfter(CallBase &call) {
  auto *invoke = dyn_cast<InvokeInst>(&call);
  if (!invoke)
    return call.getNextNode();
  BasicBlock *next = invoke->getNormalDest();
  if (!next->getSinglePredecessor())
    next = SplitEdge(invoke->getParent(), next);
  return &*next->getFirstInsertionPt();
}

} // namespace

void forgetWrites(Instruction *position) {
  OwnBuilder builder(position);
  builder.callRarely("__instr_dead_forget", builder.getVoidTy(), {});
}

Value *CallChecker::calleeWasForeign(OwnBuilder &builder) const {
  return builder.CreateIsNotNull(
      builder.load(builder.getInt64Ty(), frame.thread(builder), CheckedFrame::Callee));
}

void CallChecker::forgetIfForeign(Instruction *position) const {
  OwnBuilder builder(position);
  builder.enterUnlikely(calleeWasForeign(builder));
  forgetWrites(&*builder.GetInsertPoint());
}

std::optional<Model> CallChecker::modelOf(const CallBase &call) const {
  const Function *callee = call.getCalledFunction();
  if (callee && !callee->isDeclarationForLinker())
    return std::nullopt;
  const auto found = checking.models.find(callee ? callee->getName() : allocatorLike(call));
  if (found == checking.models.end())
    return call.doesNotAccessMemory() ? std::optional(Model()) : std::nullopt;
  // A model adds code after the call, so an indirect call that may be a tail call gets none.
  if (!callee && call.isTailCall() && isa_and_nonnull<ReturnInst>(call.getNextNode()) &&
      call.getFunctionType() == function.getFunctionType())
    return std::nullopt;
  std::optional<Model> model = parseModel(call, found->second);
  if (model && !model->empty() && model->back().kind == INSTR_EFFECT_SPAWN)
    if (const auto *routine = dyn_cast<Function>(call.getArgOperand(2));
        routine && !routine->isDeclaration())
      model->pop_back();
  return model;
}

void CallChecker::surround(CallBase &call, bool isTailCall) {
  const uint32_t site = checking.sites.add(INSTR_SITE_CALL, &call);
  OwnBuilder builder(&call);
  Value *callee = builder.toInt64(call.getCalledOperand());
  Value *here = frame.handleOf(builder, site);
  if (isTailCall)
    return frame.announce(builder, builder.CreateOr(callee, frame.foreign), here, frame.origin);
  frame.announce(builder, callee, here, here);
  if (const std::optional<Model> model = modelOf(call))
    applyModel(call, site, *model);
  else if (!call.doesNotReturn())
    forgetIfForeign(positionAfter(call));
}

void CallChecker::addEffect(Instruction *position, instr_effect kind, uint32_t site,
                            SmallVector<Value *, 3> operands) const {
  OwnBuilder builder(position);
  operands.resize(3, Constant::getAllOnesValue(builder.wordType()));
  builder.callRuntime("__instr_dead_effect", builder.getVoidTy(),
                      {frame.thread(builder), builder.getInt32(kind),
                       frame.contextOf(builder, site), operands[0], operands[1], operands[2]});
}

void CallChecker::applyModel(CallBase &call, uint32_t site, const Model &model) {
  OwnBuilder builder(&call);
  Value *applies = builder.getTrue();
  if (!call.getCalledFunction() && !model.empty())
    applies =
        builder.CreateICmpEQ(call.getCalledOperand(),
                             function.getParent()
                                 ->getOrInsertFunction(allocatorLike(call), call.getFunctionType())
                                 .getCallee());
  Instruction *after = positionAfter(call);
  for (const Effect &effect : model) {
    // These effects apply before the call. By the time that it returns, another thread may have
    // been given the freed memory, or the new thread may be running.
    const bool comesFirst = effect.kind == INSTR_EFFECT_FREE || effect.kind == INSTR_EFFECT_SPAWN;
    builder.SetInsertPoint(comesFirst ? &call : after);
    if (!isa<Constant>(applies))
      builder.enterUnlikely(applies);
    SmallVector<Value *, 3> operands;
    for (const std::string &operand : effect.operands)
      operands.push_back(operandValue(builder, call, operand));
    addEffect(&*builder.GetInsertPoint(), effect.kind, site, operands);
  }
  // When setjmp returns a second time, the thread's state still names the call that led to the
  // longjmp. Uninstrumented code may have run since, so that case is checked like any other call.
  if (call.hasFnAttr(Attribute::ReturnsTwice)) {
    builder.SetInsertPoint(after);
    applies = builder.CreateICmpEQ(
        builder.load(builder.getInt64Ty(), frame.thread(builder), CheckedFrame::Callee),
        builder.toInt64(call.getCalledOperand()));
  }
  if (!isa<Constant>(applies)) {
    builder.SetInsertPoint(after);
    builder.enterUnlikely(builder.CreateAnd(builder.CreateNot(applies), calleeWasForeign(builder)));
    forgetWrites(&*builder.GetInsertPoint());
  }
}

} // namespace instr
