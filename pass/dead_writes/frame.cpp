#include "dead_writes/frame.h"

using namespace llvm;

namespace instr {

constexpr int64_t CallerField = offsetof(instr_dead_thread, caller);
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

void CheckedFrame::enter(Instruction *start) {
  OwnBuilder builder(start);
  handle =
      builder.callRuntime("__instr_dead_enter", builder.getInt64Ty(),
                          {builder.CreateThreadLocalAddress(checking.thread),
                           checking.sites.descriptor(), builder.getInt32(firstSite), &function});
  Value *state = thread(builder);
  foreign = builder.load(builder.getInt64Ty(), state, Callee);
  origin = builder.load(builder.getInt64Ty(), state, OriginField);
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
      repeats[analysis] = {pointerAt(repeatField(analysis, offsetof(instr_repeat_state, regions))),
                           pointerAt(repeatField(analysis, offsetof(instr_repeat_state, cache)))};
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
  announce(builder, foreign, origin, origin);
}

} // namespace instr
