#include "lower/updates.h"

#include "lower/unchecked_access.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {

Tables tablesOf(const Count &count, ModuleData &data) {
  if (count.kind >= Count::Sample)
    return {data.valueTable(count.table)};
  if (count.kind != Count::Value && count.kind != Count::Target)
    return {};
  Constant *table =
      count.kind == Count::Target ? data.targetTable(count.index) : data.valueTable(count.index);
  return {table, data.hintsFor(table)};
}

StringRef slowPathOf(const Count &count, const Options &options) {
  switch (count.kind) {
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

void UpdateEmitter::update(const Count &count, Tables tables) {
  builder.SetInsertPoint(count.position);
  if (tables.hints) {
    lookUp(count, tables);
  } else if (hasSlowPath(count)) {
    sample(count, tables.table);
  } else if (count.kind == Count::Amount) {
    Value *counter = counterOf(count);
    machine.addToCounter(builder, counter, builder.CreateZExt(count.operand, builder.getInt64Ty()));
  } else {
    if (count.kind == Count::Seldom)
      continueIf(count.operand, count.position);
    machine.incrementCounter(builder, counterOf(count), optimised);
  }
}

void UpdateEmitter::attach(Instruction *position) {
  builder.SetInsertPoint(position);
  continueIf(builder.CreateIsNull(image.loadBias(builder)), position);
  image.callThunk(builder, "__instr_attach", {}, /*passImage=*/true);
}

void UpdateEmitter::stamp(Value *own, Value *unbiased, Instruction *position) {
  builder.SetInsertPoint(position);
  continueIf(builder.CreateIsNull(loadVolatile(builder, builder.getInt64Ty(), own)), position);
  image.callThunk(builder, "__instr_enter", unbiased, /*passImage=*/true);
}

// Moves the builder to a new cold block, which runs before `position` if the condition holds.
void UpdateEmitter::continueIf(Value *condition, Instruction *position) {
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(
      condition, position, false, MDBuilder(builder.getContext()).createUnlikelyBranchWeights()));
}

void UpdateEmitter::sample(const Count &count, Value *table) {
  if (count.kind != Count::Stride)
    continueIf(machine.countDown(builder, counterOf(count)), count.position);
  Value *operand = builder.CreateZExt(count.operand, builder.getInt64Ty());
  // The runtime accepts any value as an outcome. Freezing it would keep the back end from repeating
  // the comparison here, so the hot path would have to save the result.
  if (count.kind != Count::Outcome)
    operand = builder.CreateFreeze(operand);
  SmallVector<Value *, 3> arguments{counterOf(count), operand};
  if (table)
    arguments.push_back(locate(table, nullptr));
  image.callThunk(builder, slowPathOf(count, context.training.compilation->options()), arguments);
}

// Counts a value or a call target. A hash of it selects a hint, which names the cell that probably
// holds it. If that cell holds something else, the runtime searches the table.
void UpdateEmitter::lookUp(const Count &count, Tables tables) {
  const bool isTarget = count.kind == Count::Target;
  Value *value = builder.CreateZExt(builder.CreateFreeze(count.operand), builder.getInt64Ty());
  Value *hash =
      builder.CreateLShr(builder.CreateMul(builder.CreateTrunc(value, builder.getInt32Ty()),
                                           builder.getInt32(INSTR_HASH_MULTIPLIER)),
                         32 - INSTR_HINT_BITS);
  Value *cell =
      builder.CreateAnd(loadVolatile(builder, builder.getInt8Ty(), locate(tables.hints, hash)),
                        (INSTR_TABLE_SIZE - 1) * sizeof(instr_cell));
  Value *key = loadVolatile(builder, builder.getInt64Ty(), locate(tables.table, cell));
  Value *salt = isTarget ? image.loadTargetSalt(builder) : builder.getInt64(INSTR_VALUE_SALT);

  Instruction *hit = nullptr;
  Instruction *miss = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateICmpEQ(key, builder.CreateXor(value, salt)),
                                count.position, &hit, &miss,
                                MDBuilder(builder.getContext()).createLikelyBranchWeights());
  builder.SetInsertPoint(hit);
  machine.incrementCounter(
      builder, Machine::addBytes(builder, locate(tables.table, cell), offsetof(instr_cell, hits)),
      optimised);
  builder.SetInsertPoint(miss);
  if (isTarget)
    value = builder.CreateIntToPtr(value, builder.getPtrTy());
  image.callThunk(builder, slowPathOf(count, context.training.compilation->options()),
                  {locate(tables.table, nullptr), value, locate(tables.hints, hash)},
                  /*passImage=*/isTarget);
}

} // namespace instr
