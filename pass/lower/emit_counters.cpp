// A thread finds a counter in its shard by adding its bias to the counter's own address. A function
// does that once, for an anchor among its counters, and addresses them all relative to the result,
// its base. It computes the base again after each call, since a fiber may come back from the call
// on another thread. That also spares a callee-saved register.
#include "lower/emit_counters.h"

#include "instrument/frame_slots.h"
#include "lower/attachment.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace instr {
namespace {

constexpr int64_t CounterSize = sizeof(uint64_t);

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

// The function in the runtime that takes a sample, or a value that the inline test has missed.
StringRef runtimeFunctionFor(Count::Kind kind, const Options &options) {
  switch (kind) {
  case Count::Value:
    return options.values ? "__instr_find_any_value" : "__instr_find_value";
  case Count::Target:
    return "__instr_find_target";
  case Count::Outcome:
    return "__instr_sample_outcome";
  case Count::Trips:
    return "__instr_sample_trips";
  case Count::Sample:
    return options.values ? "__instr_sample_any_value" : "__instr_sample_value";
  case Count::RealSample:
    return options.values ? "__instr_sample_any_value" : "__instr_sample_real";
  case Count::Repeat:
    return "__instr_sample_repeat";
  case Count::Stride:
    return "__instr_count_stride";
  default:
    llvm_unreachable("this kind of count needs no call");
  }
}

class Emitter {
public:
  Emitter(Function &function, const Body &body, const Lowering &context)
      : function(function), body(body), context(context), image(context.image), data(context.data),
        machine(image.machine()), builder(function.getContext()), optimised(!function.hasOptNone()),
        anchorIndex(machine.shortReach() / CounterSize - 1),
        anchor(data.counter(body.firstCounter + anchorIndex)) {}

  void run(ArrayRef<Count> counts) {
    Instruction *start = placeAt(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    // Code is inserted before these, so they have to be found first.
    SmallVector<Count> placed(counts);
    for (Count &count : placed)
      count.position = placeAt(count.position);
    const auto resumptions = findResumptions();

    if (optimised) {
      builder.SetInsertPoint(&function.getEntryBlock().front());
      base = builder.CreateAlloca(builder.getPtrTy());
    }
    // Both loops go backwards, since splitting a block moves everything after the split.
    for (const auto &[position, mayLackShard] : reverse(resumptions)) {
      if (mayLackShard)
        attach(position);
      reload(position);
    }
    if (body.hasStamp) {
      attachAndStamp(start);
    } else {
      if (mayComeFirst(function))
        attach(start);
      reload(start);
    }
    for (const Count &count : reverse(placed))
      emit(count);
    if (optimised) {
      DominatorTree tree(function);
      PromoteMemToReg(base, tree);
      for (const WeakTrackingVH &reload : reloads)
        RecursivelyDeleteTriviallyDeadInstructions(reload);
    }
  }

private:
  Instruction *placeAt(Instruction *position) const {
    return optimised ? position : skipMovesToVariables(position);
  }

  Value *offset(Value *address, int64_t bytes) {
    return builder.CreateGEP(builder.getInt8Ty(), address, builder.getInt64(bytes));
  }

  // An unoptimised function computes its base at each use, as keeping it would take a stack slot.
  Value *currentBase() {
    return optimised ? builder.CreateLoad(builder.getPtrTy(), base)
                     : image.loadBiased(builder, anchor);
  }

  Value *counterAt(int64_t index) {
    return optimised ? offset(currentBase(), (index - anchorIndex) * CounterSize)
                     : image.loadBiased(builder, data.counter(body.firstCounter + index));
  }

  void reload(Instruction *position) {
    if (!optimised)
      return;
    builder.SetInsertPoint(position);
    Value *address = image.loadBiased(builder, anchor);
    builder.CreateStore(address, base);
    reloads.emplace_back(address);
  }

  // Moves the builder to a new cold block, which runs before `position` if the condition holds.
  void continueIf(Value *condition, Instruction *position) {
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(
        condition, position, false, MDBuilder(builder.getContext()).createUnlikelyBranchWeights()));
  }

  // The places where the function goes on after a call, each with whether the thread there may be
  // one that has no shard yet.
  SmallVector<std::pair<Instruction *, bool>, 0> findResumptions() const {
    MapVector<Instruction *, bool> positions;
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
    return positions.takeVector();
  }

  // Gives the thread a shard before `position`, unless it has one.
  void attach(Instruction *position) {
    builder.SetInsertPoint(position);
    continueIf(builder.CreateIsNull(image.loadBias(builder)), position);
    image.callThunk(builder, "__instr_attach", {}, /*passImage=*/true);
  }

  // The stamp records when the function first ran. It is also 0 in a thread that has no shard, so
  // one test serves both purposes.
  void attachAndStamp(Instruction *start) {
    reload(start);
    builder.SetInsertPoint(start);
    continueIf(builder.CreateIsNull(loadWord(builder.getInt64Ty(), counterAt(-1))), start);
    image.callThunk(builder, "__instr_enter", data.counter(body.firstCounter - 1),
                    /*passImage=*/true);
    reload(&*builder.GetInsertPoint());
  }

  void emit(const Count &count) {
    builder.SetInsertPoint(count.position);
    const auto operand = [&] { return builder.CreateZExt(count.operand, builder.getInt64Ty()); };
    switch (count.kind) {
    case Count::Seldom:
      continueIf(count.operand, count.position);
      [[fallthrough]];
    case Count::One:
      increment(counterAt(count.index));
      return;
    case Count::Amount: {
      Value *counter = counterAt(count.index);
      machine.addToCounter(builder, counter, operand());
      return;
    }
    case Count::Indexed: {
      Value *index = operand();
      machine.incrementIndexedCounter(builder, currentBase(),
                                      (count.index - anchorIndex) * CounterSize, index);
      return;
    }
    case Count::Load:
      count.position->replaceAllUsesWith(loadWord(builder.getInt64Ty(), counterAt(count.index)));
      return;
    case Count::Store:
      builder
          .CreateStore(probeOperand(*count.position), counterAt(count.index), /*isVolatile=*/true)
          ->setNoSanitizeMetadata();
      return;
    case Count::Value:
    case Count::Target:
      lookUp(count);
      return;
    case Count::Outcome:
    case Count::Trips:
    case Count::Sample:
    case Count::RealSample:
    case Count::Repeat:
    case Count::Stride:
      sample(count);
      return;
    }
  }

  void increment(Value *counter) {
    machine.incrementCounter(builder, counter,
                             optimised && context.training.compilation->optimising);
  }

  // The address in the thread's shard that corresponds to `unbiased`, plus `bytes` if that is
  // given.
  Value *locate(Constant *unbiased, Value *bytes = nullptr) {
    Value *address = optimised ? currentBase() : image.loadBiased(builder, unbiased);
    if (bytes)
      address = builder.CreateGEP(builder.getInt8Ty(), address,
                                  builder.CreateZExt(bytes, builder.getInt64Ty()));
    // The constant part comes last, where it folds into the instruction that uses the address.
    return optimised
               ? builder.CreateGEP(builder.getInt8Ty(), address,
                                   builder.CreatePtrDiff(builder.getInt8Ty(), unbiased, anchor))
               : address;
  }

  void sample(const Count &count) {
    if (count.kind != Count::Stride)
      continueIf(machine.countDown(builder, counterAt(count.index)), count.position);
    Value *operand = builder.CreateZExt(count.operand, builder.getInt64Ty());
    // The runtime accepts any value as an outcome. Freezing it would keep the back end from
    // repeating the comparison here, so the hot path would have to save the result.
    if (count.kind != Count::Outcome)
      operand = builder.CreateFreeze(operand);
    SmallVector<Value *, 3> arguments{counterAt(count.index), operand};
    if (count.kind >= Count::Sample)
      arguments.push_back(locate(data.valueTable(count.table)));
    image.callThunk(builder,
                    runtimeFunctionFor(count.kind, context.training.compilation->options()),
                    arguments);
  }

  // Counts a value or a call target. A hash of it selects a hint, which names the cell that
  // probably holds it. If that cell holds something else, the runtime searches the table.
  void lookUp(const Count &count) {
    const bool isTarget = count.kind == Count::Target;
    Constant *table = isTarget ? data.targetTable(count.index) : data.valueTable(count.index);
    Value *value = builder.CreateZExt(builder.CreateFreeze(count.operand), builder.getInt64Ty());
    Value *hash =
        builder.CreateLShr(builder.CreateMul(builder.CreateTrunc(value, builder.getInt32Ty()),
                                             builder.getInt32(INSTR_HASH_MULTIPLIER)),
                           32 - INSTR_HINT_BITS);
    Value *cell =
        builder.CreateAnd(loadWord(builder.getInt8Ty(), locate(data.hintsFor(table), hash)),
                          (INSTR_TABLE_SIZE - 1) * sizeof(instr_cell));
    Value *key = loadWord(builder.getInt64Ty(), locate(table, cell));
    Value *salt = isTarget ? image.loadTargetSalt(builder) : builder.getInt64(INSTR_VALUE_SALT);

    Instruction *hit = nullptr;
    Instruction *miss = nullptr;
    SplitBlockAndInsertIfThenElse(builder.CreateICmpEQ(key, builder.CreateXor(value, salt)),
                                  count.position, &hit, &miss,
                                  MDBuilder(builder.getContext()).createLikelyBranchWeights());
    builder.SetInsertPoint(hit);
    increment(offset(locate(table, cell), offsetof(instr_cell, hits)));
    builder.SetInsertPoint(miss);
    if (isTarget)
      value = builder.CreateIntToPtr(value, builder.getPtrTy());
    image.callThunk(builder,
                    runtimeFunctionFor(count.kind, context.training.compilation->options()),
                    {locate(table), value, locate(data.hintsFor(table), hash)},
                    /*passImage=*/isTarget);
  }

  Value *loadWord(Type *type, Value *address) {
    LoadInst *load = builder.CreateLoad(type, address, /*isVolatile=*/true);
    load->setNoSanitizeMetadata();
    return load;
  }

  Function &function;
  const Body &body;
  const Lowering &context;
  RuntimeInterface &image;
  ModuleData &data;
  const Machine &machine;
  IRBuilder<> builder;
  const bool optimised;
  // The number of the counter that the base points to. The stamp and the counters before this one
  // can still be reached with the shortest form of address.
  const int64_t anchorIndex;
  Constant *const anchor;     // The unbiased address that corresponds to the base.
  AllocaInst *base = nullptr; // Promoted to a register at the end.
  std::vector<WeakTrackingVH> reloads;
};

} // namespace

void emitCounts(Function &function, ArrayRef<Count> counts, const Body &body,
                const Lowering &context) {
  Emitter(function, body, context).run(counts);
}

} // namespace instr
