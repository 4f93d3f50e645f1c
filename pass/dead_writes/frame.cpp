#include "dead_writes/frame.h"

using namespace llvm;

namespace instr {

constexpr int64_t CallerField = offsetof(instr_dead_thread, caller);
constexpr int64_t OriginField = offsetof(instr_dead_thread, origin);

CheckedFrame::CheckedFrame(Checking &checking, Function &function)
    : checking(checking), function(function) {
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

void CheckedFrame::enter(Instruction *start) {
  OwnBuilder builder(start);
  handle =
      builder.callRuntime("__instr_dead_enter", builder.getInt64Ty(),
                          {builder.CreateThreadLocalAddress(checking.thread),
                           checking.sites.descriptor(), builder.getInt32(firstSite), &function});
  Value *state = thread(builder);
  foreign = builder.load(builder.getInt64Ty(), state, Callee);
  origin = builder.load(builder.getInt64Ty(), state, OriginField);
  regions = builder.load(builder.getPtrTy(), state, offsetof(instr_dead_thread, regions));
  regionMask = builder.load(builder.wordType(), state, offsetof(instr_dead_thread, region_mask));
  epoch = builder.load(builder.getPtrTy(), state, offsetof(instr_dead_thread, epoch));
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
