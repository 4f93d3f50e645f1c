#include "dead_writes/repeats.h"

#include "trace/fast_path.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace instr {

// The value that a plain load or store moves, or null for any other access.
static Value *movedValue(const Access &access) {
  if (auto *store = dyn_cast<StoreInst>(access.instruction))
    return store->getValueOperand();
  return dyn_cast<LoadInst>(access.instruction);
}

static bool hasInlineValue(const Access &access) {
  const Value *value = movedValue(access);
  return value && value->getType()->isSingleValueType() && isPowerOf2_32(access.fixedSize()) &&
         access.fixedSize() <= INSTR_WIDEST_INLINE &&
         access.instruction->getDataLayout().typeSizeEqualsStoreSize(value->getType());
}

RepeatChecker::Shadow RepeatChecker::findShadow(const Access &access, Value *pointer) const {
  const instr_analysis analysis = repeatAnalysisOf(access);
  OwnBuilder builder(access.position);
  const auto [known, offset] = frame.locate(builder, frame.repeatRegions[analysis], pointer);
  BasicBlock *usual = builder.GetInsertBlock();
  builder.enterUnlikely(builder.CreateIsNull(known));
  CallInst *added =
      builder.callRarely("__instr_repeat_region", builder.getPtrTy(),
                         {frame.thread(builder), builder.getInt32(analysis), pointer});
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
    Value *pointer;
    int64_t offset;
    SmallVector<std::pair<const Instruction *, int64_t>, 2> users;
  };
  constexpr size_t MostTries = 8;
  const DataLayout &layout = frame.function.getDataLayout();
  const DominatorTree tree(frame.function);
  std::vector<Search> searches;
  DenseMap<const Value *, SmallVector<size_t, 1>> byBase[INSTR_REPEAT_ANALYSES];
  for (const Access &access : make_filter_range(accesses, hasInlineValue)) {
    APInt sum(layout.getIndexSizeInBits(0), 0);
    Value *base = access.pointer->stripAndAccumulateConstantOffsets(layout, sum, true);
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
      // Searching for the pointer itself saves an addition.
      if (sum.ult(INSTR_GUARD_CELLS / 8) && base->getType() == access.pointer->getType())
        searches.push_back({&access, base, 0, {{access.instruction, offset}}});
      else
        searches.push_back({&access, access.pointer, offset, {{access.instruction, 0}}});
    }
  }
  for (const Search &search : reverse(searches)) {
    const Shadow found = findShadow(*search.access, search.pointer);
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
  if (hasInlineValue(access))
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

// Leaves unless all the cells equal the first, which it returns.
static Value *commonCell(const FastPath &path, BasicBlock *slow, Value *cells, uint32_t count) {
  OwnBuilder &builder = path.builder;
  Type *int32 = builder.getInt32Ty();
  if (count == 1)
    return builder.load(int32, cells);
  if (count > 8 || !builder.wordType()->isIntegerTy(64)) {
    Value *first = builder.load(int32, cells);
    Value *all = builder.peek(FixedVectorType::get(int32, count), cells);
    path.leaveIf(
        builder.CreateOrReduce(builder.CreateICmpNE(all, builder.CreateVectorSplat(count, first))),
        slow);
    return first;
  }
  Value *two = builder.load(builder.getInt64Ty(), cells);
  for (uint32_t i = 2; i < count; i += 2)
    path.leaveIf(builder.CreateICmpNE(builder.peek(two->getType(), cells, i * CellSize), two),
                 slow);
  Value *first = builder.CreateTrunc(two, int32);
  path.leaveIf(builder.CreateICmpNE(builder.peek(int32, cells, CellSize), first), slow);
  return first;
}

// Computes an address once. Intel's processors take an extra step for each use of an indexed one.
static Value *inRegister(OwnBuilder &builder, Value *address) {
  auto *type = FunctionType::get(builder.getPtrTy(), builder.getPtrTy(), false);
  CallInst *call = builder.CreateCall(InlineAsm::get(type, "lea $1, $0", "=r,*m", false), address);
  call->addParamAttr(
      0, Attribute::get(builder.getContext(), Attribute::ElementType, builder.getInt8Ty()));
  call->setDoesNotThrow();
  return call;
}

// Adds to the counts of a slot, and returns whether they are full. Whether the two values are the
// same is hard to predict, so there is no branch on it. `adc` on memory is slow on Intel's
// processors.
static Value *countAccess(OwnBuilder &builder, Value *counts, Value *last, Value *value) {
  Type *int32 = builder.getInt32Ty();
  Value *step = builder.CreateOr(builder.CreateZExt(builder.CreateICmpEQ(last, value), int32),
                                 INSTR_ONE_ACCESS);
  auto *type = FunctionType::get(builder.getInt8Ty(), {builder.getPtrTy(), int32}, false);
  CallInst *isFull = builder.CreateCall(
      InlineAsm::get(type, "addl $2, $1", "={@ccs},=*m,r,~{flags}", true), {counts, step});
  isFull->addParamAttr(0, Attribute::get(builder.getContext(), Attribute::ElementType, int32));
  isFull->setDoesNotThrow();
  return builder.CreateIsNotNull(isFull);
}

// The fast path handles an access whose cells are all alike, and whose step is in the cache.
void RepeatChecker::checkInline(OwnBuilder &builder, const Access &access, uint32_t site) {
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
  Value *key = builder.CreateAdd(builder.CreateZExt(commonCell(path, slow, cell, size), int64),
                                 frame.keyBase);
  if (instr_key_base(0, place))
    key = builder.CreateAdd(key, builder.getInt64(instr_key_base(0, place)));
  // Keys are even, so their low bits count half slots.
  Value *slot = builder.at(
      builder.CreateGEP(int64, frame.steps,
                        builder.toWord(builder.CreateAnd(key, 2 * INSTR_STEP_SLOTS - 1))),
      instr_slot_shift(place) * sizeof(instr_step_slot));
  slot = inRegister(builder, slot);
  // This is loaded before the key is compared, as a signal handler may replace the slot. A float
  // goes straight to a vector register.
  Type *cellType = size >= 4 && builder.wordType()->isIntegerTy(64) ? builder.getFloatTy() : int32;
  Value *after = builder.load(cellType, slot, offsetof(instr_step_slot, after));
  path.leaveIf(builder.CreateICmpNE(builder.peek(int64, slot), key), slow);
  const int64_t toValues = -(int64_t{1} << frame.regionBits) - INSTR_GUARD_CELLS * CellSize;
  Value *known = access.isWrite
                     ? access.pointer
                     : builder.at(builder.CreatePtrAdd(region, offset), distance + toValues);
  Value *last =
      access.isWrite ? builder.CreateFreeze(builder.load(bits, known)) : builder.peek(bits, known);
  Value *counter = builder.at(slot, offsetof(instr_step_slot, counts));
  path.leaveIf(countAccess(builder, counter, last, value), slow);
  builder.store(size == 1 ? after : builder.CreateVectorSplat(size, after), cell);
  if (!access.isWrite)
    builder.store(value, known);
  builder.CreateBr(path.done);

  builder.SetInsertPoint(slow);
  builder.callRarely(access.isWrite ? "__instr_repeat_store" : "__instr_repeat_load",
                     builder.getVoidTy(),
                     {frame.thread(builder), access.pointer, access.size,
                      builder.CreateTrunc(frame.keyBase, int32), builder.getInt32(place),
                      inMemory(builder, value)});
  builder.CreateBr(path.done);
}

} // namespace instr
