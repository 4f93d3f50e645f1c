// A probe after a tail call turns it into an ordinary call. That gives exact counts, and is
// harmless unless tail calls can follow each other without end. So a tail call is kept if it can
// lead, by tail calls alone, back to itself or out of the translation unit. Its probes then run
// before it.
//
// For a plain `return f(x)` that means only assuming that the call returns. Where more would have
// to be assumed, such as the outcome of a test of the result, the function gets both versions of
// the call. It makes ordinary calls with exact counts until the recursion is deep.
#include "lower/tail_calls.h"

#include "lower/hoist_probes.h"
#include "support/allocas.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {
namespace {

using CallsByCaller = MapVector<const Function *, SmallVector<CallBase *, 2>>;

bool mayBecomeJump(const CallBase &call) {
  const auto *plainCall = dyn_cast<CallInst>(&call);
  return !(plainCall && plainCall->isNoTailCall()) && !call.doesNotReturn() &&
         !call.hasFnAttr(Attribute::ReturnsTwice);
}

bool makesTailCalls(const Function &function) {
  return !function.hasOptNone() && !function.callsFunctionThatReturnsTwice() &&
         !function.getFnAttribute("disable-tail-calls").getValueAsBool();
}

// Clang gives a module this flag, with the value 0, only for full LTO. ThinLTO does not inline
// instrumented functions into other modules.
bool isForFullLTO(const Module &module) {
  return module.getModuleFlag("ThinLTO");
}

// Which of a set of tail calls can be followed by others without end.
class TailGraph {
public:
  TailGraph(const Module &module, const CallsByCaller &calls)
      : calls(calls), library(Triple(module.getTargetTriple())), endless(findEndless()) {}

  bool mayBeEndless(const CallBase &call) const {
    return isUnknown(call) || endless.contains(definedCallee(call));
  }

private:
  // Whether the callee may be anything. The C library makes no tail calls back into the program.
  bool isUnknown(const CallBase &call) const {
    LibFunc known{};
    const Function *callee = call.getCalledFunction();
    return !definedCallee(call) && !(callee && library.getLibFunc(*callee, known));
  }

  // Repeatedly removes the functions whose tail calls all come to an end, and returns the rest.
  DenseSet<const Function *> findEndless() const {
    DenseMap<const Function *, unsigned> open;
    DenseMap<const Function *, SmallVector<const Function *, 2>> callers;
    DenseSet<const Function *> rest;
    SmallVector<const Function *> ended;
    for (const auto &[function, tails] : calls) {
      rest.insert(function);
      for (const CallBase *call : tails) {
        const bool continues = calls.contains(definedCallee(*call));
        if (continues)
          callers[definedCallee(*call)].push_back(function);
        open[function] += continues || isUnknown(*call);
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

  const CallsByCaller &calls;
  TargetLibraryInfoImpl library;
  DenseSet<const Function *> endless;
};

class TailCallKeeper {
public:
  TailCallKeeper(Module &module, InstrumentationState &training, const MayNotReturn &returning)
      : module(module), training(training), returning(returning) {}

  CallSet run() {
    CallsByCaller calls = findCandidates();
    dropOrdinaryCalls(calls);
    const TailGraph graph(module, calls);
    for (const auto &[function, candidates] : calls) {
      SmallVector<WeakVH> added;
      Function &caller = *candidates.front()->getFunction();
      hoistFixedAllocas(caller);
      for (CallBase *call : candidates)
        if (CallInst *tailCall = keep(*call, graph.mayBeEndless(*call)))
          added.emplace_back(tailCall);
      if (!added.empty() && !function->hasOptNone())
        EliminateUnreachableBlocks(caller);
      for (Value *tailCall : added) {
        if (!tailCall)
          continue;
        auto *call = cast<Instruction>(tailCall);
        kept.insert(call, returning.mayStop(*call));
        while (!function->hasOptNone() && MergeBlockIntoPredecessor(call->getParent())) {
        }
      }
    }
    return kept;
  }

private:
  // The calls that only harmless code follows.
  CallsByCaller findCandidates() {
    CallsByCaller calls;
    const auto isHarmless = [&](const Instruction &at) { return effects.isHarmless(at); };
    const auto isHarmlessNonCall = [&](const Instruction &at) {
      return isHarmless(at) && (!isa<CallBase>(at) || isa<IntrinsicInst>(at));
    };
    for (Function &function : module) {
      const bool optimised = makesTailCalls(function);
      for (BasicBlock &block : function) {
        if (CallInst *required = block.getTerminatingMustTailCall()) {
          calls[&function].push_back(required);
        } else if (optimised) {
          // The last call may be harmless itself. Then an earlier one may end up as the last.
          CallBase *last = lastCallIn(block, isHarmlessNonCall);
          CallBase *earlier = last && isHarmless(*last) ? lastCallIn(block, isHarmless) : nullptr;
          for (CallBase *call : {earlier, last})
            if (call && mayBecomeJump(*call) && Continuation::of(*call, effects, returning))
              calls[&function].push_back(call);
        }
      }
    }
    return calls;
  }

  // Leaves the calls that a plain build would make without using stack. Finding that out takes time
  // if the continuation branches, so it is done only for calls that might be endless.
  void dropOrdinaryCalls(CallsByCaller &calls) {
    const TailGraph graph(module, calls);
    const auto isOrdinary = [&](CallBase *call) {
      if (call->isMustTailCall())
        return false;
      const std::optional<Continuation> continuation = Continuation::of(*call, effects, returning);
      if (!continuation || (!continuation->isStraight && !graph.mayBeEndless(*call)))
        return true;
      const PlainReturn::Shape shape = PlainReturn(*continuation, simplifier).shape();
      if (shape == PlainReturn::NotTail || isSelfCall(*call))
        return shape == PlainReturn::NotTail;
      // Inlining at link time can turn recursion through another function into self-recursion.
      return shape != PlainReturn::TailCall &&
             !(shape == PlainReturn::Accumulator && isForFullLTO(module));
    };
    for (auto &[function, candidates] : calls)
      erase_if(candidates, isOrdinary);
    calls.remove_if([](const auto &entry) { return entry.second.empty(); });
  }

  static bool isSelfCall(const CallBase &call) {
    return call.getCalledFunction() == call.getFunction();
  }

  // Returns the tail call that stands for `call`, or null if it is better as an ordinary call.
  CallInst *keep(CallBase &call, bool mayBeEndless) {
    // Its probes were put before it from the start.
    if (call.isMustTailCall())
      return cast<CallInst>(&call);
    const bool mayStop = returning.mayStop(call);
    const std::optional<Continuation> continuation = Continuation::of(call, effects, returning);
    if (!continuation || (!mayBeEndless && (mayStop || !continuation->isStraight)))
      return nullptr;
    const PlainReturn plain(*continuation, simplifier);
    ProbeHoister hoister(*continuation, mayStop, training);
    const bool isSimple =
        continuation->isStraight && (plain.shape() == PlainReturn::TailCall || isSelfCall(call));
    const bool onlyWhenDeep =
        (hoister.needsGuess() || (mayStop && !isSimple)) &&
        any_of(continuation->instructions, [](const Instruction *at) { return probeNumber(*at); });
    if (plain.shape() == PlainReturn::NotTail || (onlyWhenDeep && !mayBeEndless))
      return nullptr;
    return hoister.addTailCall(plain, onlyWhenDeep);
  }

  Module &module;
  InstrumentationState &training;
  const MayNotReturn &returning;
  Effects effects;
  Simplifier simplifier;
  CallSet kept;
};

} // namespace

CallSet preserveTailCalls(Module &module, InstrumentationState &training,
                          const MayNotReturn &returning) {
  return TailCallKeeper(module, training, returning).run();
}

} // namespace instr
