#include "dead_writes/repeats.h"

#include "trace/fast_path.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace instr {

// The value that a plain load or store moves, or null for any other access.
static Value *movedValue(const Access &access) {
  if (auto *store = dyn_cast<StoreInst>(access.instruction))
    return store->getValueOperand();
  return dyn_cast<LoadInst>(access.instruction);
}

static bool fitsRun(const Access &access) {
  const Value *value = movedValue(access);
  return value && value->getType()->isSingleValueType() && isPowerOf2_32(access.fixedSize()) &&
         access.fixedSize() <= INSTR_LONGEST_RUN &&
         access.instruction->getDataLayout().typeSizeEqualsStoreSize(value->getType());
}

RepeatChecker::Shadow RepeatChecker::findShadow(const Access &access) const {
  const instr_analysis analysis = repeatAnalysisOf(access);
  OwnBuilder builder(access.position);
  const auto [known, offset] = frame.locate(builder, frame.repeatRegions[analysis], access.pointer);
  BasicBlock *usual = builder.GetInsertBlock();
  builder.enterUnlikely(builder.CreateIsNull(known));
  CallInst *added =
      builder.callRarely("__instr_repeat_region", builder.getPtrTy(),
                         {frame.thread(builder), builder.getInt32(analysis), access.pointer});
  builder.SetInsertPoint(access.position);
  return {builder.join(known, usual, added, added->getParent()), offset};
}

// An access shares the search of one that dominates it, if both lie at nearby constant offsets from
// the same pointer. The guard cells cover the case that a region ends between them.
void RepeatChecker::findShadows(ArrayRef<Access> accesses) {
  if (accesses.empty())
    return;
  struct Search {
    const Access *access;
    int64_t offset;
    SmallVector<std::pair<const Instruction *, int64_t>, 2> users;
  };
  constexpr size_t MostTries = 8;
  const DataLayout &layout = frame.function.getDataLayout();
  const DominatorTree tree(frame.function);
  std::vector<Search> searches;
  DenseMap<const Value *, SmallVector<size_t, 1>> byBase[INSTR_REPEAT_ANALYSES];
  for (const Access &access : make_filter_range(accesses, fitsRun)) {
    APInt sum(layout.getIndexSizeInBits(0), 0);
    const Value *base = access.pointer->stripAndAccumulateConstantOffsets(layout, sum, true);
    const int64_t offset = sum.getSExtValue();
    auto &all = byBase[repeatAnalysisOf(access)][base];
    const auto latest = ArrayRef(all).take_back(MostTries);
    const auto *shared = find_if(latest, [&](size_t index) {
      const Search &search = searches[index];
      return (sum - search.offset).abs().ult(INSTR_GUARD_CELLS) &&
             tree.isReachableFromEntry(access.instruction->getParent()) &&
             tree.dominates(search.access->instruction, access.instruction);
    });
    if (shared != latest.end()) {
      searches[*shared].users.emplace_back(access.instruction,
                                           (sum - searches[*shared].offset).getSExtValue());
    } else {
      all.push_back(searches.size());
      searches.push_back({&access, offset, {{access.instruction, 0}}});
    }
  }
  for (const Search &search : reverse(searches)) {
    const Shadow found = findShadow(*search.access);
    for (const auto &[user, distance] : search.users)
      shadows[user] = {found.region, found.offset, distance};
  }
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
  if (fitsRun(access))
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

// The fast path handles an access whose step is in the cache.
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

  Type *int64 = builder.getInt64Ty();
  const auto [region, offset, distance] = shadows.lookup(access.instruction);
  const uint32_t place = site - frame.firstSite;
  const FastPath path(builder);
  BasicBlock *slow = path.addSlowBlock();
  Value *cell = builder.at(builder.CreateGEP(int32, region, offset), distance * CellSize);
  Value *key =
      builder.CreateAdd(builder.CreateZExt(builder.load(int32, cell), int64), frame.handle);
  if (instr_key_shift(place))
    key = builder.CreateAdd(key, builder.getInt64(instr_key_shift(place)));
  // The low bits of the key count half slots. A cell within a run can make it odd, and so lead to a
  // slot's value; but that is even, and cannot match.
  Value *slot = builder.at(
      builder.CreateGEP(int64, frame.cache,
                        builder.toWord(builder.CreateAnd(key, 2 * INSTR_STEP_SLOTS - 1))),
      offsetof(instr_lane_cache, steps) + instr_slot_shift(place) * sizeof(instr_cache_slot));
  // These are loaded before the key is compared, as a signal handler may replace the slot.
  Value *after = builder.load(int32, slot, offsetof(instr_cache_slot, value));
  Value *step = builder.CreateSExt(
      builder.load(int32, slot, offsetof(instr_cache_slot, value) + sizeof(uint32_t)),
      builder.wordType());
  path.leaveIf(builder.CreateICmpNE(builder.peek(int64, slot), key), slow);
  builder.store(after, cell);
  const int64_t toValues = -(int64_t{1} << frame.regionBits) - INSTR_GUARD_CELLS * CellSize;
  Value *known = access.isWrite
                     ? access.pointer
                     : builder.at(builder.CreatePtrAdd(region, offset), distance + toValues);
  BasicBlock *differs = path.addBlock();
  path.leaveIf(
      builder.CreateICmpNE((access.isWrite ? builder.CreateFreeze(builder.load(bits, known))
                                           : builder.peek(bits, known)),
                           value),
      differs,
      /*isRare=*/false);
  builder.count(builder.CreateGEP(int64, frame.cache, step), 1);
  builder.CreateBr(path.done);

  builder.SetInsertPoint(differs);
  if (!access.isWrite)
    builder.store(value, known);
  builder.count(
      builder.at(frame.thread(builder),
                 CheckedFrame::repeatField(analysis, offsetof(instr_repeat_state, bytes))),
      size);
  builder.CreateBr(path.done);

  builder.SetInsertPoint(slow);
  builder.callRarely(access.isWrite ? "__instr_repeat_store" : "__instr_repeat_load",
                     builder.getVoidTy(),
                     {frame.thread(builder), access.pointer, access.size, frame.handle,
                      builder.getInt32(place), inMemory(builder, value)});
  builder.CreateBr(path.done);
}

} // namespace instr
