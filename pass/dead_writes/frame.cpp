#include "dead_writes/frame.h"

#include "trace/fast_path.h"

using namespace llvm;

namespace instr {

constexpr int64_t CallerField = offsetof(instr_dead_thread, caller);
constexpr int64_t NodesField = offsetof(instr_dead_thread, nodes);
constexpr int64_t OriginField = offsetof(instr_dead_thread, origin);

CheckedFrame::CheckedFrame(Checking &checking, Function &function)
    : checking(checking), function(function),
      regionBits(function.getDataLayout().getPointerSize() == 8 ? INSTR_REGION_BITS_64
                                                                : INSTR_REGION_BITS_32) {
  checking.sites.startFunction(function);
  firstSite = checking.sites.add(INSTR_SITE_ENTRY);
}

// Loaded anew each time, because a fiber can move to another thread during any call.
Value *CheckedFrame::thread(OwnBuilder &builder) const {
  return builder.load(builder.getPtrTy(), checking.thread);
}

Value *CheckedFrame::handleOf(OwnBuilder &builder, uint32_t site) const {
  return builder.CreateAdd(handle, builder.getInt64(site - firstSite));
}

Value *CheckedFrame::contextOf(OwnBuilder &builder, uint32_t site, uint32_t flags) const {
  return builder.CreateAdd(builder.CreateTrunc(handle, builder.getInt32Ty()),
                           builder.getInt32(site - firstSite + flags));
}

std::pair<Value *, Value *> CheckedFrame::locate(OwnBuilder &builder, Value *table,
                                                 Value *pointer) const {
  Value *address = builder.toWord(pointer);
  Value *index = builder.CreateAnd(builder.CreateLShr(address, regionBits), regionMask);
  return {builder.load(builder.getPtrTy(), builder.CreateGEP(builder.getPtrTy(), table, index)),
          builder.CreateAnd(address, maskTrailingOnes<uint64_t>(regionBits))};
}

// Sets `handle`, and returns the thread's state. The fast path handles an expected call whose node
// is in the cache.
Value *CheckedFrame::findNode(OwnBuilder &builder) {
  Type *int32 = builder.getInt32Ty();
  Type *int64 = builder.getInt64Ty();
  const FastPath path(builder);
  BasicBlock *slow = path.addSlowBlock();
  Value *state = thread(builder);
  path.leaveIf(builder.CreateICmpNE(builder.peek(int64, state, Callee), builder.toInt64(&function)),
               slow);
  Value *moduleSite = builder.load(int32, checking.sites.descriptor());
  path.leaveIf(builder.CreateIsNull(moduleSite), slow);
  Value *caller = builder.load(int32, state, CallerField);
  Value *index =
      builder.CreateAnd(builder.CreateAdd(caller, builder.getInt32(instr_slot_shift(firstSite))),
                        INSTR_NODE_SLOTS - 1);
  Value *slot = builder.CreateGEP(ArrayType::get(int64, 2),
                                  builder.load(builder.getPtrTy(), state, NodesField), index);
  Value *cached = builder.load(int64, slot, offsetof(instr_node_slot, handle));
  path.leaveIf(builder.CreateICmpNE(builder.peek(int32, slot), caller), slow);
  path.leaveIf(builder.CreateICmpNE(builder.peek(int32, slot, sizeof(uint32_t)),
                                    builder.CreateAdd(moduleSite, builder.getInt32(firstSite))),
               slow);
  builder.store(builder.getInt64(0), state, Callee);
  BasicBlock *fast = builder.CreateBr(path.done)->getParent();

  builder.SetInsertPoint(slow);
  Value *found =
      builder.callRarely("__instr_dead_enter", int64,
                         {builder.CreateThreadLocalAddress(checking.thread),
                          checking.sites.descriptor(), builder.getInt32(firstSite), &function});
  Value *attached = thread(builder);
  builder.CreateBr(path.done);
  builder.SetInsertPoint(&path.done->front());
  handle = builder.join(cached, fast, found, slow);
  return builder.join(state, fast, attached, slow);
}

void CheckedFrame::enter(Instruction *start, bool makesCalls) {
  OwnBuilder builder(start);
  Value *state = findNode(builder);
  origin = builder.load(builder.getInt64Ty(), state, OriginField);
  // Nothing in a function without calls changes the thread's state, so it can be restored at once.
  isLeaf = !makesCalls;
  if (isLeaf)
    builder.store(origin, state, CallerField);
  else
    foreign = builder.load(builder.getInt64Ty(), state, Callee);
  regionMask = builder.load(builder.wordType(), state, offsetof(instr_dead_thread, region_mask));
  const auto pointerAt = [&](int64_t field) {
    return builder.load(builder.getPtrTy(), state, field);
  };
  if (checking.wants(INSTR_DEAD_WRITES)) {
    regions = pointerAt(offsetof(instr_dead_thread, regions));
    epoch = pointerAt(offsetof(instr_dead_thread, epoch));
  }
  for (const instr_analysis analysis : {INSTR_SILENT_STORES, INSTR_REDUNDANT_LOADS})
    if (checking.wants(analysis))
      repeatRegions[analysis] =
          pointerAt(repeatField(analysis, offsetof(instr_repeat_state, regions)));
  if (checking.wants(INSTR_SILENT_STORES) || checking.wants(INSTR_REDUNDANT_LOADS)) {
    steps = pointerAt(offsetof(instr_dead_thread, steps));
    keyBase = builder.CreateMul(builder.CreateAnd(handle, UINT32_MAX),
                                builder.getInt64(instr_key_base(1, 0)));
  }
}

void CheckedFrame::announce(OwnBuilder &builder, Value *callee, Value *caller,
                            Value *returnsFrom) const {
  Value *state = thread(builder);
  builder.store(caller, state, CallerField);
  builder.store(returnsFrom, state, OriginField);
  builder.store(callee, state, Callee);
}

// Restores the thread's state to what it was on entry. If the caller is uninstrumented, it may call
// back again, and that call must see the same calling context.
void CheckedFrame::leave(Instruction *exit) const {
  OwnBuilder builder(exit);
  if (!isLeaf)
    announce(builder, foreign, origin, origin);
}

} // namespace instr
