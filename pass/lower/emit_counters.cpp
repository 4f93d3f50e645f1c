// A thread finds a counter in its shard by adding its bias to the counter's own address. A function
// does that once, for an anchor among its counters, and addresses them all relative to the result,
// its base. It computes the base again after each call, since a fiber may come back from the call
// on another thread. That also spares a callee-saved register.
//
// Where the processor allows it, the test for a shard, the base and the first increment are fused
// into one piece of assembly; see lower/machine.h.
//
// An unoptimised function counts by calls instead. So do the unhurried blocks of any other.
#include "lower/emit_counters.h"

#include "instrument/frame_slots.h"
#include "lower/attachment.h"
#include "lower/outlined_counts.h"
#include "lower/unchecked_access.h"
#include "lower/unhurried_blocks.h"
#include "lower/updates.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace instr {
namespace {

constexpr int64_t CounterSize = sizeof(uint64_t);
// A function with more tests for a shard, value tables and samplers than this is huge.
constexpr size_t MaxSlowPaths = 200;

// Whether the instruction may change the bias, or clobber the register that holds the base.
bool invalidatesBase(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (!call || probeNumber(instruction))
    return false;
  if (call->isInlineAsm() || isa<IntrinsicInst>(call))
    return mayStop(instruction) ||
           (isa<MemIntrinsic>(call) && !isa<Constant>(cast<MemIntrinsic>(call)->getLength()));
  return true;
}

// The places where a function goes on after a call, each with whether the thread there may be one
// that has no shard yet.
using Resumptions = MapVector<Instruction *, bool>;

// In an unoptimised function, a value that is still to be stored would take a stack slot.
Instruction *placeAt(Instruction *position) {
  return position->getFunction()->hasOptNone() ? skipMovesToVariables(position) : position;
}

Resumptions findResumptions(Function &function, const Lowering &context) {
  Resumptions positions;
  for (BasicBlock &block : function) {
    for (Instruction &instruction : block) {
      if (!invalidatesBase(instruction) || context.tailCalls.contains(&instruction))
        continue;
      const bool mayLackShard =
          mayReturnWithoutShard(instruction, context.returning, context.tailCalls);
      if (!instruction.isTerminator()) {
        positions[placeAt(instruction.getNextNode())] |= mayLackShard;
        continue;
      }
      // An exception can leave an instrumented callee before that has tested for a shard.
      for (BasicBlock *next : successors(&block))
        positions[placeAt(&*next->getFirstInsertionPt())] |= mayLackShard || next->isLandingPad();
    }
  }
  return positions;
}

// Emits counts inline.
class InlineEmitter : UpdateEmitter {
public:
  InlineEmitter(Function &function, const Body &body, const Lowering &context)
      : UpdateEmitter(function, context,
                      context.training.compilation->optimising && !function.hasOptNone()),
        function(function), body(body), anchorIndex(machine.shortReach() / CounterSize - 1),
        anchor(context.data.counter(body.firstCounter + anchorIndex)) {}

  void run(Instruction *start, const Resumptions &resumptions, ArrayRef<Count> counts) {
    builder.SetInsertPoint(&function.getEntryBlock().front());
    base = builder.CreateAlloca(builder.getPtrTy());
    if (mayFuse())
      emitFused(start, resumptions, counts);
    else
      emitApart(start, resumptions, counts);
    DominatorTree tree(function);
    PromoteMemToReg(base, tree);
    for (const WeakTrackingVH &reload : reloads)
      RecursivelyDeleteTriviallyDeadInstructions(reload);
  }

private:
  // LTO could inline the function into one that cannot have fused code.
  bool mayFuse() const {
    return machine.canFuse(function) && !context.training.compilation->mayFeedLto &&
           !function.hasFnAttribute(Attribute::AlwaysInline);
  }

  void emitApart(Instruction *start, const Resumptions &resumptions, ArrayRef<Count> counts) {
    // Both loops go backwards, since splitting a block moves everything after the split.
    for (const auto &[position, mayLackShard] : reverse(resumptions)) {
      if (mayLackShard)
        attach(position);
      reload(position);
    }
    if (body.hasStamp) {
      reload(start);
      stamp(counterAt(-1), context.data.counter(body.firstCounter - 1), start);
      reload(&*builder.GetInsertPoint());
    } else {
      if (mayComeFirst(function))
        attach(start);
      reload(start);
    }
    for (const Count &count : reverse(counts))
      emit(count);
  }

  // Joins each reload with its test, and with an increment at the same place.
  void emitFused(Instruction *start, const Resumptions &resumptions, ArrayRef<Count> counts) {
    function.addFnAttr(Attribute::NoInline); // The IR may be saved and optimised again.
    MapVector<Instruction *, FusedSteps> places;
    for (const auto &[position, mayLackShard] : resumptions)
      places[position].testsBias = mayLackShard;
    if (body.hasStamp)
      places[start] = {/*testsBias=*/false, offsetOf(-1), std::nullopt};
    else
      places[start].testsBias |= mayComeFirst(function);
    SmallVector<Count> rest;
    for (const Count &count : counts) {
      auto *const place = count.kind == Count::One ? places.find(count.position) : places.end();
      if (place != places.end() && !place->second.counter)
        place->second.counter = offsetOf(count.index);
      else
        rest.push_back(count);
    }
    for (const auto &[position, steps] : places) {
      builder.SetInsertPoint(position);
      if (steps.testsBias || steps.stamp || steps.counter)
        builder.CreateStore(image.loadBiased(builder, anchor, steps), base);
      else
        reload(position);
    }
    for (const Count &count : reverse(rest))
      emit(count);
  }

  Value *currentBase() { return builder.CreateLoad(builder.getPtrTy(), base); }

  int64_t offsetOf(int64_t index) const { return (index - anchorIndex) * CounterSize; }

  Value *counterAt(int64_t index) {
    return Machine::addBytes(builder, currentBase(), offsetOf(index));
  }

  Value *counterOf(const Count &count) override { return counterAt(count.index); }

  Value *locate(Value *unbiased, Value *bytes) override {
    Value *address = currentBase();
    if (bytes)
      address = builder.CreateGEP(builder.getInt8Ty(), address,
                                  builder.CreateZExt(bytes, builder.getInt64Ty()));
    // The constant part comes last, where it folds into the instruction that uses the address.
    return builder.CreateGEP(builder.getInt8Ty(), address,
                             builder.CreatePtrDiff(builder.getInt8Ty(), unbiased, anchor));
  }

  void reload(Instruction *position) {
    builder.SetInsertPoint(position);
    Value *address = image.loadBiased(builder, anchor);
    builder.CreateStore(address, base);
    reloads.emplace_back(address);
  }

  void emit(const Count &count) {
    builder.SetInsertPoint(count.position);
    if (count.kind == Count::Indexed) {
      Value *index = builder.CreateZExt(count.operand, builder.getInt64Ty());
      machine.incrementIndexedCounter(builder, currentBase(), offsetOf(count.index), index);
    } else if (count.kind == Count::Load) {
      count.position->replaceAllUsesWith(
          loadVolatile(builder, builder.getInt64Ty(), counterOf(count)));
    } else if (count.kind == Count::Store) {
      storeVolatile(builder, probeOperand(*count.position), counterOf(count));
    } else {
      update(count, tablesOf(count, context.data));
    }
  }

  Function &function;
  const Body &body;
  // The number of the counter that the base points to. The stamp and the counters before this one
  // can still be reached with the shortest form of address.
  const int64_t anchorIndex;
  Constant *const anchor;     // The unbiased address that corresponds to the base.
  AllocaInst *base = nullptr; // Promoted to a register at the end.
  std::vector<WeakTrackingVH> reloads;
};

// Emits the counts and the tests for a shard in the chosen blocks as calls, and leaves the rest in
// the two lists. Stack marks always stay, but only optimised functions have any.
void outline(SmallVector<Count> &counts, Resumptions &resumptions, const Body &body,
             const Lowering &context, function_ref<bool(const BasicBlock *)> isChosen) {
  for (const Count &count : std::exchange(counts, {})) {
    if (count.kind == Count::Load || count.kind == Count::Store ||
        !isChosen(count.position->getParent())) {
      counts.push_back(count);
    } else {
      countByCall(count, body, context);
      // That call has tested for a shard, and has clobbered the base.
      resumptions[count.position] = false;
    }
  }
  for (auto &[position, mayLackShard] : resumptions)
    if (isChosen(position->getParent()) && std::exchange(mayLackShard, false))
      attachByCall(position, context);
}

} // namespace

void emitCounts(Function &function, ArrayRef<Count> counts, const Body &body,
                const Lowering &context) {
  // Code is inserted before all these places, so they have to be found first.
  Instruction *start = placeAt(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  SmallVector<Count> placed(counts);
  for (Count &count : placed)
    count.position = placeAt(count.position);
  Resumptions resumptions = findResumptions(function, context);

  const bool mayCall = context.image.machine().mayShareUpdates(function);
  if (mayCall && function.hasOptNone()) {
    if (body.hasStamp)
      stampByCall(start, body, context);
    else
      resumptions[start] |= mayComeFirst(function);
    outline(placed, resumptions, body, context, [](const BasicBlock *) { return true; });
    return;
  }
  if (mayCall) {
    const size_t slowPaths =
        count(make_second_range(resumptions), true) + count_if(counts, hasSlowPath);
    const auto unhurried = findUnhurriedBlocks(function, slowPaths > MaxSlowPaths);
    outline(placed, resumptions, body, context,
            [&](const BasicBlock *block) { return unhurried.contains(block); });
  }
  InlineEmitter(function, body, context).run(start, resumptions, placed);
}

} // namespace instr
