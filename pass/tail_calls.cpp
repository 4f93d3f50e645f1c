// A probe after a tail call turns it into an ordinary call. That is harmless, and gives exact
// counts, unless tail calls can follow each other without end. So a tail call is kept if it can
// lead, by tail calls alone, back to itself or into code that we cannot see. Its exit is then
// assumed. A tail call of a function that always returns is kept too, since nothing is lost.
#include "tail_calls.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {
namespace {

// The longest run of instructions between a tail call and its return that is looked through.
constexpr unsigned MaxTailLength = 200;

struct Tail {
  CallInst *call = nullptr;
  SmallVector<Instruction *, 8> rest; // From after the call to the return, without jumps or phis.
  DenseMap<Value *, Value *> phis;    // What each phi on that path stands for.
  bool needsResult = false;           // A probe looks at something that is computed after the call.

  Value *resolve(Value *value) const {
    const auto found = phis.find(value);
    return found == phis.end() ? value : found->second;
  }
  bool isLate(Value *value) const {
    value = resolve(value);
    return value == call || is_contained(rest, value);
  }
};

// What LLVM can move above a call, or turn into an accumulator.
bool isHarmless(const Instruction &instruction) {
  if (const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction))
    return intrinsic->isAssumeLikeIntrinsic() || intrinsic->doesNotAccessMemory();
  return !instruction.mayHaveSideEffects() && !isa<CallBase, AllocaInst>(instruction) &&
         !instruction.isTerminator();
}

// Whether `value` is the call's result, in the same registers.
bool isResult(const Tail &tail, Value *value) {
  value = tail.resolve(value);
  while (tail.isLate(value) &&
         isa<TruncInst, BitCastInst, PtrToIntInst, IntToPtrInst, ExtractValueInst, InsertValueInst>(
             value))
    value = tail.resolve(cast<Instruction>(value)->getOperand(isa<InsertValueInst>(value)));
  return value == tail.call;
}

// LLVM also makes a loop of `return n + self(n - 1)`, and of `self(n - 1); return 0`.
bool becomesLoop(const Tail &tail, Value *returned) {
  if (tail.call->getCalledFunction() != tail.call->getFunction())
    return false;
  if (!tail.isLate(returned))
    return true;
  const auto *step = dyn_cast<Instruction>(returned);
  if (!step || !step->isAssociative() || !step->isCommutative())
    return false;
  return (tail.resolve(step->getOperand(0)) == tail.call) !=
         (tail.resolve(step->getOperand(1)) == tail.call);
}

bool returnsResult(const Tail &tail, const ReturnInst &exit) {
  if (!exit.getReturnValue())
    return true;
  Value *value = tail.resolve(exit.getReturnValue());
  return isa<UndefValue>(value) || isResult(tail, value) || becomesLoop(tail, value) ||
         value == tail.call->getReturnedArgOperand();
}

std::optional<Tail> tailOf(CallInst &call, const Training &training) {
  Tail tail{&call, {}, DenseMap<Value *, Value *>()};
  Instruction *at = call.getNextNode();
  for (unsigned length = 0; length < MaxTailLength; length++) {
    if (auto *jump = dyn_cast<BranchInst>(at); jump && jump->isUnconditional()) {
      for (PHINode &phi : jump->getSuccessor(0)->phis()) {
        Value *incoming = tail.resolve(phi.getIncomingValueForBlock(jump->getParent()));
        tail.phis[&phi] = incoming;
      }
      at = &*jump->getSuccessor(0)->getFirstNonPHIIt();
      continue;
    }
    if (const std::optional<uint32_t> number = probeNumber(*at)) {
      const bool late = tail.isLate(probeOperand(*at));
      if (late && !training.probes[*number].hasCondition())
        return std::nullopt;
      tail.needsResult |= late;
    } else if (!isa<ReturnInst>(at) && !isHarmless(*at)) {
      return std::nullopt;
    }
    tail.rest.push_back(at);
    if (const auto *exit = dyn_cast<ReturnInst>(at))
      return returnsResult(tail, *exit) ? std::optional(std::move(tail)) : std::nullopt;
    at = at->getNextNode();
  }
  return std::nullopt;
}

bool isCandidate(const CallInst &call) {
  return !isa<IntrinsicInst>(call) && !call.isInlineAsm() && !call.isNoTailCall() &&
         !call.doesNotReturn() && !call.hasFnAttr(Attribute::ReturnsTwice);
}

bool makesTailCalls(const Function &function) {
  return !function.hasOptNone() && !function.callsFunctionThatReturnsTwice() &&
         !function.getFnAttribute("disable-tail-calls").getValueAsBool();
}

// The calls in tail position, and what they can lead to.
class TailGraph {
public:
  TailGraph(Module &module, const Training &training) : library(Triple(module.getTargetTriple())) {
    for (Function &function : module) {
      const bool optimised = makesTailCalls(function);
      for (BasicBlock &block : function) {
        CallInst *call = lastCall(block);
        if (call && (optimised || call->isMustTailCall()) && tailOf(*call, training))
          calls[&function].push_back(call);
      }
    }
    endless = leadingOn(/*intoUnknown=*/true);
    cyclic = leadingOn(/*intoUnknown=*/false);
  }

  bool mayBeEndless(const CallInst &call) const {
    return isUnknown(call) || endless.contains(definedCallee(call));
  }
  bool leadsToCycle(const CallInst &call) const { return cyclic.contains(definedCallee(call)); }

  MapVector<const Function *, SmallVector<CallInst *, 2>> calls;

private:
  static CallInst *lastCall(BasicBlock &block) {
    for (Instruction &instruction : reverse(block))
      if (auto *call = dyn_cast<CallInst>(&instruction); call && !isa<IntrinsicInst>(call))
        return isCandidate(*call) ? call : nullptr;
    return nullptr;
  }

  // The C library makes no tail calls back into the program.
  bool isUnknown(const CallInst &call) const {
    LibFunc known{};
    const Function *callee = call.getCalledFunction();
    return !definedCallee(call) && !(callee && library.getLibFunc(*callee, known));
  }

  // Peels off the functions whose tail calls all come to an end, and returns the rest.
  DenseSet<const Function *> leadingOn(bool intoUnknown) const {
    DenseMap<const Function *, unsigned> open;
    DenseMap<const Function *, SmallVector<const Function *, 2>> callers;
    DenseSet<const Function *> rest;
    SmallVector<const Function *> ended;
    for (const auto &[function, tails] : calls) {
      rest.insert(function);
      for (const CallInst *call : tails) {
        const bool continues = calls.contains(definedCallee(*call));
        if (continues)
          callers[definedCallee(*call)].push_back(function);
        open[function] += continues || (intoUnknown && isUnknown(*call));
      }
      if (open[function] == 0)
        ended.push_back(function);
    }
    while (!ended.empty()) {
      const Function *function = ended.pop_back_val();
      rest.erase(function);
      for (const Function *caller : callers.lookup(function))
        if (--open[caller] == 0)
          ended.push_back(caller);
    }
    return rest;
  }

  TargetLibraryInfoImpl library;
  DenseSet<const Function *> endless;
  DenseSet<const Function *> cyclic;
};

// Makes a probe that followed the call fit to precede it.
void anticipate(Instruction &copy, bool needsResult, bool mayStop, Training &training) {
  Probe probe = training.probes[probeNumber(copy).value_or(0)];
  if (needsResult) {
    copy.setOperand(0, ConstantInt::getFalse(copy.getContext()));
    SourceFunction &function = training.functions[probe.function];
    for (const auto &[kind, id] : function.logicRecords.lookup(probe.root))
      function.records.at(kind, id).fixed.flags |= FB_RECORD_ESTIMATED;
  }
  if (probe.kind == Probe::CallExit && mayStop) {
    probe.kind = Probe::CallTail;
    probe.slot += INSTR_SLOT_TAIL - INSTR_SLOT_EXIT;
    renumberProbe(copy, training.addProbe(probe));
  }
}

// Gives the call's block a return of its own, with the probes before the call.
void hoistProbes(const Tail &tail, bool mayStop, Training &training) {
  BasicBlock *block = tail.call->getParent();
  Instruction *terminator = block->getTerminator();
  DenseMap<Value *, Value *> copies;
  SmallVector<Instruction *> moved;
  for (Instruction *instruction : tail.rest) {
    const bool isProbe = probeNumber(*instruction).has_value();
    if (!isProbe && instruction->getParent() == block)
      continue;
    Instruction *copy = instruction->clone();
    copy->insertInto(block, (isProbe ? tail.call : terminator)->getIterator());
    for (Use &operand : copy->operands()) {
      operand = tail.resolve(operand);
      if (Value *replacement = copies.lookup(operand))
        operand = replacement;
    }
    copies[instruction] = copy;
    if (isProbe)
      anticipate(*copy, tail.isLate(probeOperand(*instruction)), mayStop, training);
    if (isProbe && instruction->getParent() == block)
      moved.push_back(instruction);
  }
  for (Instruction *probe : moved)
    probe->eraseFromParent();
  if (isa<BranchInst>(terminator)) {
    terminator->getSuccessor(0)->removePredecessor(block, /*KeepOneInputPHIs=*/true);
    terminator->eraseFromParent();
  }
}

} // namespace

CallSet preserveTailCalls(Module &module, Training &training, const Returning &returning) {
  const TailGraph graph(module, training);
  CallSet kept;
  for (const auto &[function, calls] : graph.calls) {
    for (CallInst *call : calls) {
      const std::optional<Tail> tail = tailOf(*call, training);
      const bool mayStop = returning.mayStop(*call);
      // Giving up an outcome is worse than assuming an exit, so it takes a cycle that we can see.
      if (!tail ||
          !(tail->needsResult ? graph.leadsToCycle(*call)
                              : call->isMustTailCall() || !mayStop || graph.mayBeEndless(*call)))
        continue;
      hoistProbes(*tail, mayStop, training);
      kept.insert(call);
    }
    if (!function->hasOptNone())
      EliminateUnreachableBlocks(*calls.front()->getFunction());
  }
  return kept;
}

} // namespace instr
