#include "dead_writes/repeats.h"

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

static Value *stepField(OwnBuilder &builder, Type *type, Value *step, size_t offset) {
  return builder.CreateAlignedLoad(type, builder.at(step, static_cast<int64_t>(offset)), Align(4));
}

static Value *stepKey(OwnBuilder &builder, Value *step, size_t index) {
  return stepField(builder, builder.getInt32Ty(), step,
                   offsetof(instr_dead_record, key) + index * sizeof(uint32_t));
}

// Returns the step from the cell `before` by this site, or leaves for `slow` if it is not cached.
Value *RepeatChecker::findStep(const FastPath &path, instr_analysis analysis, uint32_t site,
                               Value *before, BasicBlock *slow) const {
  OwnBuilder &builder = path.builder;
  const auto leaveUnlessMatches = [&](Value *step, BasicBlock *exit) {
    path.leaveIf(builder.CreateICmpNE(stepKey(builder, step, 0), before), exit);
    path.leaveIf(builder.CreateICmpNE(stepKey(builder, step, 1), frame.contextOf(builder, site)),
                 exit);
  };
  const auto latestSlot = [&] {
    // The offset of `latest` in the program, whose words may be narrower than the compiler's.
    const int64_t start = offsetof(instr_step_cache, distances) +
                          (int64_t{builder.wordType()->getBitWidth() / 8} << INSTR_CACHE_BITS);
    Value *slots = builder.at(frame.repeats[analysis].latestSteps, start);
    return builder.CreateConstGEP1_32(builder.getPtrTy(), slots,
                                      (site - frame.firstSite) & INSTR_LATEST_MASK);
  };
  BasicBlock *search = path.addSlowBlock();
  Value *latest = builder.load(builder.getPtrTy(), latestSlot());
  path.leaveIf(builder.CreateIsNull(latest), search);
  leaveUnlessMatches(latest, search);
  BasicBlock *direct = builder.GetInsertBlock();
  BasicBlock *found = path.addBlock();
  builder.CreateBr(found);

  builder.SetInsertPoint(search);
  Value *hash = builder.CreateAdd(
      builder.CreateMul(before, builder.getInt32(INSTR_CELL_FACTOR)),
      builder.CreateMul(frame.contextOf(builder, site), builder.getInt32(INSTR_CONTEXT_FACTOR)));
  // The cache is worked out anew, so that it takes no register elsewhere.
  Value *cache = builder.CreateGEP(
      builder.getPtrTy(), frame.repeats[analysis].latestSteps,
      builder.CreateNeg(builder.toWord(builder.CreateAnd(frame.handle, INSTR_LATEST_MASK))));
  Value *slot = builder.CreateGEP(builder.wordType(), cache,
                                  builder.toWord(builder.CreateLShr(hash, 32 - INSTR_CACHE_BITS)));
  Value *hashed = builder.CreatePtrAdd(
      cache, builder.load(builder.wordType(), slot, offsetof(instr_step_cache, distances)));
  leaveUnlessMatches(hashed, slow);
  builder.store(hashed, latestSlot());
  BasicBlock *searched = builder.GetInsertBlock();
  builder.CreateBr(found);

  builder.SetInsertPoint(found);
  PHINode *step = builder.CreatePHI(builder.getPtrTy(), 2);
  step->addIncoming(latest, direct);
  step->addIncoming(hashed, searched);
  return step;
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
  Value *step = findStep(path, analysis, site, builder.load(int32, cell), slow);
  builder.store(stepKey(builder, step, 2), cell);
  Value *known = access.isWrite ? access.pointer
                                : builder.at(builder.CreatePtrAdd(region, offset),
                                             -(int64_t{1} << frame.regionBits));
  Value *isSame = builder.CreateICmpEQ(builder.CreateFreeze(builder.load(bits, known)), value);
  if (!access.isWrite)
    builder.store(value, known);
  constexpr size_t Count = offsetof(instr_dead_record, value);
  builder.CreateStore(builder.CreateAdd(stepField(builder, builder.getInt64Ty(), step, Count),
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
