#include "dead_writes/repeats.h"

#include "dead_writes/fast_path.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace instr {

// The value that a plain load or store moves, or null for any other access.
static Value *movedValue(const Access &access) {
  if (auto *store = dyn_cast<StoreInst>(access.instruction))
    return store->getValueOperand();
  return dyn_cast<LoadInst>(access.instruction);
}

bool RepeatChecker::isInline(const Access &access) {
  const Value *value = movedValue(access);
  return value && value->getType()->isSingleValueType() && isPowerOf2_32(access.fixedSize()) &&
         access.fixedSize() <= INSTR_LONGEST_RUN &&
         access.instruction->getDataLayout().typeSizeEqualsStoreSize(value->getType());
}

// Returns the address of a copy of the value.
Value *RepeatChecker::inMemory(OwnBuilder &builder, Value *value) {
  const DataLayout &layout = frame.function.getDataLayout();
  if (!scratch)
    scratch = OwnBuilder(&frame.function.getEntryBlock().front()).CreateAlloca(builder.getInt8Ty());
  const uint64_t size = layout.getTypeStoreSize(value->getType());
  if (size > layout.getTypeStoreSize(scratch->getAllocatedType()))
    scratch->setAllocatedType(ArrayType::get(builder.getInt8Ty(), size));
  builder.store(value, scratch);
  return scratch;
}

void RepeatChecker::check(const Access &access, uint32_t site) {
  // A load is checked once its value is there, so that the program's memory is read only once.
  const bool isLoad = isa<LoadInst>(access.instruction);
  OwnBuilder builder(isLoad ? access.instruction->getNextNode() : access.position);
  builder.SetCurrentDebugLocation(access.instruction->getDebugLoc());
  if (isInline(access))
    return checkInline(builder, access, site);
  Value *bytes = ConstantPointerNull::get(builder.getPtrTy());
  auto *fill = dyn_cast<MemSetInst>(access.instruction);
  if (Value *value = fill ? fill->getValue() : movedValue(access))
    bytes = inMemory(builder, value);
  else if (!access.isWrite)
    bytes = access.pointer;
  else if (auto *copy = dyn_cast<MemTransferInst>(access.instruction);
           copy && !copy->getSourceAddressSpace())
    bytes = copy->getRawSource();
  builder.callRuntime("__instr_repeat_range", builder.getVoidTy(),
                      {frame.thread(builder), builder.getInt32(repeatAnalysisOf(access)),
                       access.pointer, access.size, frame.contextOf(builder, site), bytes,
                       builder.getInt32(!fill)});
}

// The fast path handles an access whose step is in the cache. It does not branch on whether the
// value is the same, since that is hard to predict.
void RepeatChecker::checkInline(OwnBuilder &builder, const Access &access, uint32_t site) {
  const instr_analysis analysis = repeatAnalysisOf(access);
  const uint32_t size = access.fixedSize();
  Type *int32 = builder.getInt32Ty();
  Type *bits = builder.getIntNTy(size * 8);
  Value *value = builder.CreateFreeze(movedValue(access));
  if (value->getType()->isPtrOrPtrVectorTy())
    value = builder.CreatePtrToInt(value,
                                   frame.function.getDataLayout().getIntPtrType(value->getType()));
  value = builder.CreateBitCast(value, bits);

  FastPath path(builder);
  BasicBlock *slow = path.addSlowBlock();
  const auto [region, offset] =
      frame.locate(builder, frame.repeats[analysis].regions, access.pointer);
  path.leaveIf(builder.CreateIsNull(region), slow);
  Value *cell = builder.CreateGEP(int32, region, offset);
  Value *before = builder.load(int32, cell);
  Value *context = frame.contextOf(builder, site);
  Value *hash =
      builder.CreateAdd(builder.CreateMul(before, builder.getInt32(INSTR_CELL_FACTOR)),
                        builder.CreateMul(context, builder.getInt32(INSTR_CONTEXT_FACTOR)));
  Value *cache = frame.repeats[analysis].cache;
  Value *slot = builder.CreateGEP(builder.wordType(), cache,
                                  builder.toWord(builder.CreateLShr(hash, 32 - INSTR_CACHE_BITS)));
  Value *step = builder.CreatePtrAdd(
      cache, builder.load(builder.wordType(), slot, offsetof(instr_step_cache, distances)));
  const auto field = [&](Type *type, size_t position) {
    return builder.CreateAlignedLoad(type, builder.at(step, static_cast<int64_t>(position)),
                                     Align(4));
  };
  const auto key = [&](size_t index) {
    return field(int32, offsetof(instr_dead_record, key) + index * sizeof(uint32_t));
  };
  path.leaveIf(builder.CreateICmpNE(key(0), before), slow);
  path.leaveIf(builder.CreateICmpNE(key(1), context), slow);
  builder.store(key(2), cell);
  Value *known = access.isWrite ? access.pointer
                                : builder.at(builder.CreatePtrAdd(region, offset),
                                             -(int64_t{1} << frame.regionBits));
  Value *isSame = builder.CreateICmpEQ(builder.CreateFreeze(builder.load(bits, known)), value);
  if (!access.isWrite)
    builder.store(value, known);
  constexpr size_t Count = offsetof(instr_dead_record, value);
  builder.CreateStore(builder.CreateAdd(field(builder.getInt64Ty(), Count),
                                        builder.CreateZExt(isSame, builder.getInt64Ty())),
                      builder.at(step, Count));
  builder.CreateBr(path.done);

  builder.SetInsertPoint(slow);
  builder.callRuntime("__instr_repeat_miss", builder.getVoidTy(),
                      {frame.thread(builder), builder.getInt32(analysis), access.pointer,
                       access.size, frame.contextOf(builder, site), inMemory(builder, value)});
  builder.CreateBr(path.done);
}

} // namespace instr
