#include "trace/record.h"

#include "trace/accesses.h"
#include "trace/builder.h"
#include "trace/eligibility.h"
#include "trace/fast_path.h"
#include "trace/tail_calls.h"

#include <llvm/IR/InlineAsm.h>

using namespace llvm;

namespace instr {
namespace {

bool switchesFibers(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return call && !call->isMustTailCall() &&
         is_contained({"swapcontext", "setcontext"}, call->getCalledOperand()->getName());
}

class Recorder {
public:
  Recorder(Tracing &tracing, Function &original, const TargetLibraryInfo &library)
      : tracing(tracing), original(original), library(library) {}

  void recordEntry(Instruction *position) {
    if (!tracing.options.callTrace)
      return;
    const uint32_t site = tracing.sites.add(INSTR_SITE_ENTRY);
    tracing.sites.add(INSTR_SITE_TAIL_ENTRY);
    OwnBuilder builder(position);
    Value *thread = builder.load(builder.getPtrTy(), tracing.thread);
    Value *callee = builder.load(builder.getInt64Ty(), thread, TailCallee);
    builder.store(builder.getInt64(0), thread, TailCallee);
    Value *byTailCall = builder.CreateICmpEQ(callee, builder.toInt64(&original));
    emit({{position, site, nullptr, builder.CreateZExt(byTailCall, builder.getInt32Ty())}}, 1);
  }

  void record(BasicBlock &block) {
    auto *exit = dyn_cast<ReturnInst>(block.getTerminator());
    CallInst *tailCall = exit ? keptTailCall(*exit) : nullptr;
    if (block.isLandingPad())
      addFrameEvent(INSTR_SITE_RESUME, &*block.getFirstInsertionPt());
    for (Instruction *instruction : programInstructions(&block)) {
      if (tracing.options.memoryTrace)
        for (const Access &access : accessesOf(*instruction))
          addAccess(access);
      if (instruction == tailCall)
        addFrameEvent(INSTR_SITE_TAIL_CALL, tailCall);
      else if (instruction == exit && !tailCall)
        addFrameEvent(INSTR_SITE_RETURN, exit);
      else if (switchesFibers(*instruction))
        addFrameEvent(INSTR_SITE_SUSPEND, instruction);
      if (isRealCall(*instruction))
        flush();
      if (const auto *call = dyn_cast<CallInst>(instruction);
          call && (call->canReturnTwice() || switchesFibers(*call)))
        addFrameEvent(INSTR_SITE_RESUME, instruction->getNextNode());
    }
    flush();
    if (tailCall && tracing.options.callTrace) {
      OwnBuilder builder(tailCall);
      builder.store(builder.toInt64(tailCall->getCalledOperand()),
                    builder.load(builder.getPtrTy(), tracing.thread), TailCallee);
    }
  }

private:
  static constexpr int64_t TailCallee = offsetof(instr_trace_thread, tail_callee);
  static constexpr uint32_t SizeEvent = UINT32_MAX;

  struct Event {
    Instruction *position;
    uint32_t site;
    Value *value;              // Null for the frame's address.
    Value *siteStep = nullptr; // For an entry, this is added to the site's number at run time.
    // It takes no slot of its own: its address is a constant offset from an earlier event's.
    bool sharesSlot = false;
  };

  // Returns the call before `exit` if it must remain a tail call. A call of a library function need
  // not, as it cannot be part of an unbounded chain of tail calls, so the return after it is
  // recorded as usual.
  CallInst *keptTailCall(ReturnInst &exit) const {
    CallInst *call = tailCallBefore(exit);
    LibFunc known{};
    if (!call || switchesFibers(*call))
      return nullptr;
    return call->isMustTailCall() || !library.getLibFunc(*call, known) ? call : nullptr;
  }

  void addFrameEvent(instr_site_kind kind, Instruction *position) {
    if (tracing.options.callTrace)
      add({{position, tracing.sites.add(kind), nullptr}});
  }

  void addAccess(const Access &access) {
    const uint32_t site = tracing.sites.add(access.isWrite ? INSTR_SITE_WRITE : INSTR_SITE_READ,
                                            access.instruction, access.fixedSize());
    const DataLayout &layout = original.getParent()->getDataLayout();
    APInt distance(layout.getIndexSizeInBits(0), 0);
    const Value *base = access.pointer->stripAndAccumulateConstantOffsets(layout, distance, true);
    const auto known = bases.find(base);
    Event event{access.position, site, access.pointer};
    if (!access.fixedSize()) {
      add({{access.position, SizeEvent, access.size}, event});
    } else if (known != bases.end() && pending.back().value &&
               isInt<32>(distance.getSExtValue() - known->second.second)) {
      tracing.sites[site].base = known->second.first + 1;
      tracing.sites[site].offset = distance.getSExtValue() - known->second.second;
      event.sharesSlot = true;
      pending.push_back(event);
    } else {
      add(event);
      bases[base] = {site, distance.getSExtValue()};
    }
  }

  void add(ArrayRef<Event> events) {
    if (slotCount + events.size() > INSTR_MAX_RESERVATION)
      flush();
    slotCount += events.size();
    append_range(pending, events);
  }

  void flush() {
    if (!pending.empty())
      emit(pending, slotCount);
    pending.clear();
    bases.clear();
    slotCount = 0;
  }

  // Reserves `count` slots in the thread's buffer. A signal handler may come between reading the
  // cursor and advancing it, so the cursor is read again, and the runtime sorts out any surprise.
  // A single xadd would do, but takes twice as long.
  Value *reserve(Instruction *position, size_t count, bool isEntry) {
    OwnBuilder builder(position);
    Type *word = builder.wordType();
    Value *thread = builder.load(builder.getPtrTy(), tracing.thread);
    Value *size = ConstantInt::get(word, count * sizeof(instr_event));
    Value *slots = builder.load(word, thread);
    auto *type = FunctionType::get(builder.getVoidTy(), {builder.getPtrTy(), word}, false);
    CallInst *advance = builder.CreateCall(
        InlineAsm::get(type, word->isIntegerTy(64) ? "addq $1, $0" : "addl $1, $0",
                       "=*m,i,~{flags}", true),
        {thread, size});
    advance->addParamAttr(0, Attribute::get(builder.getContext(), Attribute::ElementType, word));
    advance->setDoesNotThrow();
    const FastPath path(builder);
    BasicBlock *slow = path.addSlowBlock();
    path.leaveIf(builder.CreateICmpNE(builder.peek(word, thread), builder.CreateAdd(slots, size)),
                 slow);
    path.leaveIf(builder.CreateICmpUGE(
                     slots, builder.load(word, thread, offsetof(instr_trace_thread, limit))),
                 slow);
    BasicBlock *fast = builder.CreateBr(path.done)->getParent();

    builder.SetInsertPoint(slow);
    Value *own = builder.CreateThreadLocalAddress(tracing.thread);
    CallInst *others = isEntry ? builder.callRarely("__instr_trace_enter", word,
                                                    {own, slots, &original, slow->getParent()})
                               : builder.callRarely("__instr_trace_reserve", word,
                                                    {own, ConstantInt::get(word, count), slots});
    builder.CreateBr(path.done);
    builder.SetInsertPoint(position);
    return builder.CreateIntToPtr(builder.join(slots, fast, others, slow), builder.getPtrTy());
  }

  // Each slot is filled just before its access, so an access that crashes is the last in the trace.
  void emit(ArrayRef<Event> events, size_t count) {
    Value *slots = reserve(events.front().position, count, events.front().siteStep != nullptr);
    OwnBuilder builder(events.front().position);
    Value *firstSite = builder.load(builder.getInt32Ty(), tracing.sites.descriptor());
    int64_t offset = -int64_t{sizeof(instr_event)};
    for (const Event &event : events) {
      builder.SetInsertPoint(event.position);
      if (!event.sharesSlot) {
        offset += sizeof(instr_event);
        Value *value = event.value ? event.value
                                   : builder.CreateIntrinsic(builder.getPtrTy(),
                                                             Intrinsic::addressofreturnaddress, {});
        builder.store(builder.toInt64(value), slots, offset);
      }
      const uint32_t mark =
          &event != &events.back() && (&event)[1].sharesSlot ? INSTR_UNFINISHED : 0;
      Value *site = event.site == SizeEvent
                        ? builder.getInt32(INSTR_EVENT_SIZE)
                        : builder.CreateAdd(firstSite, builder.getInt32(event.site + mark));
      builder.store(event.siteStep ? builder.CreateAdd(site, event.siteStep) : site, slots,
                    offset + sizeof(uint64_t));
    }
  }

  Tracing &tracing;
  Function &original;
  const TargetLibraryInfo &library;

  // The events that will share the next reservation.
  SmallVector<Event, INSTR_MAX_RESERVATION> pending;
  size_t slotCount = 0;
  // For each base pointer that they use: the first site that accessed it, and at what offset.
  SmallDenseMap<const Value *, std::pair<uint32_t, int64_t>> bases;
};

} // namespace

void recordEvents(Tracing &tracing, Function &original, const TargetLibraryInfo &library,
                  ArrayRef<BasicBlock *> blocks, Instruction *start) {
  Recorder recorder(tracing, original, library);
  for (BasicBlock *block : blocks)
    recorder.record(*block);
  recorder.recordEntry(start);
}

} // namespace instr
