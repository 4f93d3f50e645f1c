// Each function gets a traced copy of its code, and a switch: a byte that the runtime sets. The
// original code tests the switch on entry and, for a memory trace, in its loops, and goes over to
// the same place in the copy (Arnold and Ryder, "A framework for reducing the cost of instrumented
// code", PLDI 2001). Where only the entry has a test, the copy is a function of its own, so that
// the original keeps its frame and its registers.
#include "trace.h"

#include "dead.h"
#include "markers.h"
#include "step.h"
#include "trace_sites.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/SSAUpdaterBulk.h>

using namespace llvm;

namespace instr {
namespace {

// A loop with no more trips than this ends soon enough without testing the switch.
constexpr unsigned ShortLoopTrips = 1024;

// What the traced functions of a module share.
struct Tracing {
  Tracing(Module &module, Unit &unit, size_t functionCount);

  const Options &options;
  SiteTable sites;
  GlobalVariable *switches;
  GlobalVariable *thread;
  Function *reserve;
  SmallPtrSet<const Value *, 4> switchers; // Functions that are known to start or stop the trace.
};

// Preserves registers, so that the code around its rare calls need not save them.
Function *defineReserve(Module &module, GlobalVariable *thread) {
  LLVMContext &context = module.getContext();
  Type *word = module.getDataLayout().getIntPtrType(context);
  Function *thunk = Function::createWithDefaultAttr(FunctionType::get(word, word, false),
                                                    GlobalValue::LinkOnceODRLinkage, 0,
                                                    "__instr_trace_reserve_thunk", &module);
  shareInImage(*thunk);
  for (const auto attribute : {Attribute::NoUnwind, Attribute::NoInline, Attribute::Cold,
                               Attribute::DisableSanitizerInstrumentation})
    thunk->addFnAttr(attribute);
  if (word->isIntegerTy(64))
    thunk->setCallingConv(CallingConv::PreserveMost);
  ReturnInst *exit =
      IRBuilder<>(BasicBlock::Create(context, "", thunk)).CreateRet(thunk->getArg(0));
  OwnBuilder builder(exit);
  exit->setOperand(
      0, builder.callRuntime("__instr_trace_reserve", word,
                             {builder.CreateThreadLocalAddress(thread), thunk->getArg(0)}));
  return thunk;
}

Tracing::Tracing(Module &module, Unit &unit, size_t functionCount)
    : options(unit.options()), sites(module, unit),
      switches(defineData(module,
                          Constant::getNullValue(ArrayType::get(
                              Type::getInt8Ty(module.getContext()), 2 * functionCount)),
                          false)),
      thread(threadPointer(module, "__instr_trace_thread", sizeof(instr_trace_thread))),
      reserve(defineReserve(module, thread)) {
  SmallVector<const Function *> pending{module.getFunction("instr_trace_start"),
                                        module.getFunction("instr_trace_stop")};
  while (!pending.empty())
    if (const Function *callee = pending.pop_back_val(); callee && switchers.insert(callee).second)
      for (const User *user : callee->users())
        if (const auto *call = dyn_cast<CallBase>(user))
          pending.push_back(call->getFunction());
}

// Makes traced code record its events.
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
      if (isRealCall(*instruction))
        flush();
      if (const auto *call = dyn_cast<CallInst>(instruction); call && call->canReturnTwice())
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
    Value *siteStep = nullptr; // Added to the site.
    bool sharesSlot = false;   // With the event before it.
  };

  // No chain of tail calls leads through libc, so there the return can be recorded when it happens.
  CallInst *keptTailCall(ReturnInst &exit) const {
    CallInst *call = tailCallBefore(exit);
    LibFunc known{};
    return call && (call->isMustTailCall() || !library.getLibFunc(*call, known)) ? call : nullptr;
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

  // One instruction moves the cursor, so a signal handler cannot get the same slots.
  Value *reserve(Instruction *position, size_t count) {
    OwnBuilder builder(position);
    Type *word = builder.wordType();
    Value *thread = builder.load(builder.getPtrTy(), tracing.thread);
    auto *type = FunctionType::get(word, {builder.getPtrTy(), word}, false);
    CallInst *slots =
        builder.CreateCall(InlineAsm::get(type, "xadd $0, $1", "=r,*m,0,~{flags}", true),
                           {thread, ConstantInt::get(word, count * sizeof(instr_event))});
    slots->addParamAttr(0, Attribute::get(builder.getContext(), Attribute::ElementType, word));
    slots->setDoesNotThrow();
    builder.enterUnlikely(builder.CreateICmpUGE(
        slots, builder.load(word, thread, offsetof(instr_trace_thread, limit))));
    CallInst *others = builder.CreateCall(tracing.reserve, ConstantInt::get(word, count));
    others->setCallingConv(tracing.reserve->getCallingConv());

    builder.SetInsertPoint(position);
    PHINode *result = builder.CreatePHI(word, 2);
    result->addIncoming(slots, slots->getParent());
    result->addIncoming(others, others->getParent());
    return builder.CreateIntToPtr(result, builder.getPtrTy());
  }

  // Each slot is filled just before its access, so the one that crashes is the last in the trace.
  void emit(ArrayRef<Event> events, size_t count) {
    Value *slots = reserve(events.front().position, count);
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

  // What the next reservation is for.
  SmallVector<Event, INSTR_MAX_RESERVATION> pending;
  size_t slotCount = 0;
  SmallDenseMap<const Value *, std::pair<uint32_t, int64_t>> bases; // A site, and its offset.
};

// Gives a function its traced copy, and the ways between the two.
class Copier {
public:
  Copier(Tracing &tracing, Function &function, FunctionAnalysisManager &analyses)
      : tracing(tracing), function(function), analyses(analyses),
        number(tracing.sites.startFunction(function)) {}

  void run() {
    if (tracing.options.callTrace) {
      exposeTailCalls(function);
      // At link time, inlining would give two functions one frame.
      function.removeFnAttr(Attribute::AlwaysInline);
      function.addFnAttr(Attribute::NoInline);
    }
    EliminateUnreachableBlocks(function);
    analyses.clear(function, function.getName());
    findCrossings();
    if (crossings.empty() && canForward())
      copyApart();
    else
      copyWithin();
    analyses.clear(function, function.getName());
  }

private:
  static constexpr int64_t Skip = offsetof(instr_trace_thread, skip);

  // ---- Where to test the switch ----

  static bool onlyComputes(const Loop &loop) {
    return all_of(loop.blocks(), [](const BasicBlock *block) {
      return none_of(*block, [](const Instruction &instruction) {
        return isRealCall(instruction) || instruction.isVolatile() || instruction.isAtomic();
      });
    });
  }

  // The tightest loops feel a test most. Outside main, one that only computes is left to the loop
  // around it, or taken to be a short search if its trips cannot be told beforehand.
  static bool goesUntested(const Loop &loop, ScalarEvolution &evolution, bool isMain) {
    if (!onlyComputes(loop))
      return false;
    if (!isMain && !loop.isOutermost())
      return true;
    const unsigned trips = evolution.getSmallConstantMaxTripCount(&loop);
    return loop.isInnermost() &&
           ((trips && trips <= ShortLoopTrips) ||
            (!isMain && !evolution.hasLoopInvariantBackedgeTakenCount(&loop)));
  }

  // A way back into an inner loop would make the loops around it irreducible, and so slower.
  void findLoopCrossings() {
    const LoopInfo &loops = analyses.getResult<LoopAnalysis>(function);
    ScalarEvolution &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
    const bool isMain = function.getName() == "main";
    SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
    FindFunctionBackedges(function, backEdges);
    for (const auto &[latch, head] : backEdges) {
      const Loop *loop = loops.isLoopHeader(head) ? loops.getLoopFor(head) : nullptr;
      if (loop && goesUntested(*loop, evolution, isMain))
        continue;
      // A loop through a computed goto has a test at each label.
      if (!head->isEHPad() && !(loop && any_of(loop->blocks(), endsInGoto) && !loop->isOutermost()))
        crossings[const_cast<BasicBlock *>(head)] =
            isMain || loops.getLoopDepth(head) <= (loop ? 1 : 0);
    }
  }

  static bool endsInGoto(const BasicBlock *block) {
    return isa<IndirectBrInst>(block->getTerminator());
  }

  void findCrossings() {
    SmallVector<Instruction *> switchingCalls;
    for (Instruction &instruction : instructions(function)) {
      // A token cannot go through a phi.
      if (instruction.getType()->isTokenTy())
        return;
      if (auto *call = dyn_cast<CallBase>(&instruction);
          call && tracing.switchers.contains(call->getCalledOperand()) &&
          !isa_and_nonnull<ReturnInst>(call->getNextNode()))
        switchingCalls.push_back(call);
    }
    if (tracing.options.memoryTrace) {
      findLoopCrossings();
      for (Instruction *call : switchingCalls)
        crossings[call->isTerminator() ? call->getSuccessor(0)
                                       : call->getParent()->splitBasicBlock(call->getNextNode())] =
            true;
    }
    // A label's address is that of the original, so both copies jump from there.
    for (BasicBlock &block : function)
      if (endsInGoto(&block))
        gotos.push_back(&block);
    for (BasicBlock *&block : gotos) {
      block = block->splitBasicBlock(block->getTerminator());
      for (BasicBlock *label : successors(block))
        crossings[label] = false;
    }
  }

  // ---- The tests ----

  Value *isSwitchedOn(OwnBuilder &builder) const {
    return builder.CreateIsNotNull(builder.load(builder.getInt8Ty(), tracing.switches, number));
  }

  // `head` ends in a jump. Returns the block from which it may now reach `traced` instead.
  BasicBlock *addWayIn(BasicBlock *head, BasicBlock *traced) {
    Instruction *jump = head->getTerminator();
    BasicBlock *body = jump->getSuccessor(0);
    BasicBlock *step = BasicBlock::Create(function.getContext(), "", &function);
    OwnBuilder builder(jump);
    builder.branchUnlikely(isSwitchedOn(builder), step, body);
    jump->eraseFromParent();

    builder.SetInsertPoint(step);
    Value *thread = builder.load(builder.getPtrTy(), tracing.thread);
    Value *skip = builder.load(builder.getInt64Ty(), thread, Skip);
    skip = builder.CreateSub(skip, builder.getInt64(1));
    builder.store(skip, thread, Skip);
    builder.CreateCondBr(builder.CreateICmpSGT(skip, builder.getInt64(0)), body, traced);
    return step;
  }

  void addWayBack(BasicBlock *tracedHead, BasicBlock *head) {
    Instruction *jump = tracedHead->getTerminator();
    OwnBuilder builder(jump);
    Value *thread = builder.load(builder.getPtrTy(), tracing.thread);
    Value *skips = builder.CreateICmpSGT(builder.load(builder.getInt64Ty(), thread, Skip),
                                         builder.getInt64(0));
    builder.branchUnlikely(builder.CreateOr(builder.CreateNot(isSwitchedOn(builder)), skips), head,
                           jump->getSuccessor(0));
    jump->eraseFromParent();
  }

  // Leaves only the fixed allocas in the entry block, and returns the block with the rest.
  static BasicBlock *splitEntry(Function &function) {
    BasicBlock &entry = function.getEntryBlock();
    BasicBlock *body = entry.splitBasicBlock(entry.begin());
    for (Instruction &instruction : make_early_inc_range(*body))
      if (auto *local = dyn_cast<AllocaInst>(&instruction);
          local && isa<Constant>(local->getArraySize()))
        local->moveBefore(entry, entry.getTerminator()->getIterator());
    return body;
  }

  void record(ArrayRef<BasicBlock *> blocks, Instruction *start) {
    Recorder recorder(tracing, function, analyses.getResult<TargetLibraryAnalysis>(function));
    for (BasicBlock *block : blocks)
      recorder.record(*block);
    recorder.recordEntry(start);
  }

  // ---- A copy that is a function of its own ----

  bool canForward() const {
    return !function.isVarArg() && !function.hasPrologueData() &&
           none_of(
               function.args(),
               [](const Argument &argument) { return argument.hasPassPointeeByValueCopyAttr(); }) &&
           none_of(function, [](const BasicBlock &block) { return block.hasAddressTaken(); });
  }

  void copyApart() {
    BasicBlock *body = splitEntry(function);
    ValueToValueMapTy copies;
    Function *twin = CloneFunction(&function, copies);
    twin->setName(function.getName() + ".traced");
    twin->setLinkage(GlobalValue::InternalLinkage);
    twin->setComdat(function.getComdat());
    twin->setPrefixData(nullptr);
    if (!twin->hasSection())
      twin->setSectionPrefix("traced");
    record(SmallVector<BasicBlock *>(make_pointer_range(*twin)),
           twin->getEntryBlock().getTerminator());

    BasicBlock *forward = BasicBlock::Create(function.getContext(), "", &function);
    OwnBuilder builder(&body->front());
    builder.SetInsertPoint(forward);
    if (DISubprogram *source = function.getSubprogram())
      builder.SetCurrentDebugLocation(DILocation::get(function.getContext(), 0, 0, source));
    CallInst *call =
        builder.CreateCall(twin, SmallVector<Value *>(make_pointer_range(function.args())));
    call->setCallingConv(function.getCallingConv());
    call->setAttributes(function.getAttributes().removeFnAttributes(function.getContext()));
    call->setTailCallKind(CallInst::TCK_MustTail);
    builder.Insert(
        ReturnInst::Create(function.getContext(), call->getType()->isVoidTy() ? nullptr : call));
    addWayIn(&function.getEntryBlock(), forward);
  }

  // ---- A copy within the function ----

  static void passPhis(BasicBlock *source, BasicBlock *through, BasicBlock *target) {
    for (auto [from, to] : zip(source->phis(), target->phis()))
      to.addIncoming(&from, through);
  }

  void copyWithin() {
    BasicBlock *body = splitEntry(function);
    for (const auto &[head, hasWayBack] : crossings)
      head->splitBasicBlock(head->getFirstInsertionPt());
    const SmallVector<BasicBlock *> originals(make_pointer_range(drop_begin(function)));
    ValueToValueMapTy copies;
    SmallVector<BasicBlock *> traced;
    std::vector<std::pair<Instruction *, Instruction *>> values;
    for (BasicBlock *block : originals) {
      copies[block] = traced.emplace_back(CloneBasicBlock(block, copies, "", &function));
      for (auto [original, copy] : zip(*block, *traced.back()))
        values.emplace_back(&original, &copy);
    }
    erase_if(values, [](const auto &pair) { return pair.first->use_empty(); });
    // Mapping would otherwise send a label's address to the copy.
    for (BasicBlock *block : originals)
      if (BlockAddress *address = BlockAddress::lookup(block))
        copies[address] = address;
    remapInstructionsInBlocks(traced, copies);
    const auto copyOf = [&](BasicBlock *block) { return cast<BasicBlock>(copies[block]); };

    BasicBlock *start = BasicBlock::Create(function.getContext(), "", &function);
    Instruction *firstJump = IRBuilder<>(start).CreateBr(copyOf(body));
    addWayIn(&function.getEntryBlock(), start);
    for (const auto &[head, hasWayBack] : crossings) {
      passPhis(head, addWayIn(head, copyOf(head)), copyOf(head));
      if (hasWayBack) {
        addWayBack(copyOf(head), head);
        passPhis(copyOf(head), copyOf(head), head);
      }
    }
    for (BasicBlock *block : gotos) {
      Instruction *jump = copyOf(block)->getTerminator();
      for (BasicBlock *label : successors(jump))
        label->removePredecessor(copyOf(block), /*KeepOneInputPHIs=*/true);
      ReplaceInstWithInst(jump, BranchInst::Create(block));
    }
    if (!crossings.empty())
      joinValues(values);
    record(traced, firstJump);
  }

  // A use may now be reached from either definition of its value.
  void joinValues(ArrayRef<std::pair<Instruction *, Instruction *>> values) {
    SSAUpdaterBulk updater;
    for (const auto &[original, copy] : values) {
      SmallVector<Use *> uses;
      for (Instruction *definition : {original, copy})
        for (Use &use : definition->uses()) {
          auto *user = cast<Instruction>(use.getUser());
          const auto *phi = dyn_cast<PHINode>(user);
          if ((phi ? phi->getIncomingBlock(use) : user->getParent()) != definition->getParent())
            uses.push_back(&use);
        }
      if (uses.empty())
        continue;
      const unsigned variable = updater.AddVariable("", original->getType());
      updater.AddAvailableValue(variable, original->getParent(), original);
      updater.AddAvailableValue(variable, copy->getParent(), copy);
      for (Use *use : uses)
        updater.AddUse(variable, use);
    }
    DominatorTree tree(function);
    updater.RewriteAllUses(&tree);
  }

  Tracing &tracing;
  Function &function;
  FunctionAnalysisManager &analyses;
  const uint32_t number;
  MapVector<BasicBlock *, bool> crossings; // Says whether the copy has a way back there.
  SmallVector<BasicBlock *> gotos;
};

void addTraces(Module &module, FunctionAnalysisManager &analyses, Unit &unit) {
  const std::vector<Function *> functions = claimFunctions(module);
  if (functions.empty())
    return;
  Tracing tracing(module, unit, functions.size());
  for (Function *function : functions)
    Copier(tracing, *function, analyses).run();
  tracing.sites.finish("__instr_trace", tracing.switches, nullptr);
}

// Line tables have no linkage names, and an inlined function leaves nothing else behind.
void noteLinkageNames(Module &module) {
  for (const Function &function : module)
    if (DISubprogram *source = function.getSubprogram(); source && source->isDistinct() &&
                                                         source->getLinkageName().empty() &&
                                                         source->getName() != function.getName())
      source->replaceLinkageName(MDString::get(
          module.getContext(), GlobalValue::dropLLVMManglingEscape(function.getName())));
}

} // namespace

void addTracingPasses(PassBuilder &builder, const std::shared_ptr<Unit> &unit) {
  const Options &options = unit->options();
  if (options.createFolder.empty() ||
      (!options.memoryTrace && !options.callTrace && !options.deadWrites))
    return;
  const bool ownsPositions = std::exchange(unit->ownsPositions, false);
  const Step prepare([unit](Module &module, ModuleAnalysisManager &) {
    noteLinkageNames(module);
    if (unit->options().deadWrites)
      nameLocals(module);
    if (!wantsCounts(unit->options()))
      for (Function &function : module)
        const Markers discarded(function, unit->source());
  });
  const Step instrument([unit, ownsPositions](Module &module, ModuleAnalysisManager &analyses) {
    if (unit->options().deadWrites)
      addDeadWriteChecks(module, *unit);
    if (unit->options().memoryTrace || unit->options().callTrace)
      addTraces(module, analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager(),
                *unit);
    if (ownsPositions)
      StripDebugInfo(module);
  });
  builder.registerPipelineStartEPCallback(
      [prepare](ModulePassManager &passes, auto...) { passes.addPass(Step(prepare)); });
  builder.registerOptimizerLastEPCallback(
      [instrument](ModulePassManager &passes, auto...) { passes.addPass(Step(instrument)); });
}

} // namespace instr
