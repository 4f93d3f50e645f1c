// Instruments each function for dead writes and repeats: its accesses, calls and variables.
#include "dead_writes/dead_writes.h"

#include "dead_writes/accesses.h"
#include "dead_writes/calls.h"
#include "trace/eligibility.h"
#include "trace/tail_calls.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace instr {
namespace {

class Checker {
public:
  Checker(Checking &checking, Function &function)
      : checking(checking), sites(checking.sites), function(function), frame(checking, function),
        calls(frame), memory(frame) {}

  void run() {
    exposeTailCalls(function);
    Instruction *start = gatherLocals();
    const std::vector<Instruction *> program =
        programInstructions(SmallVector<BasicBlock *>(make_pointer_range(function)));
    survey(program);
    frame.enter(start, any_of(program, [](Instruction *one) { return isRealCall(*one); }));
    if (fillsStreams)
      calls.addEffect(start, INSTR_EFFECT_LEND, frame.firstSite);
    for (Argument &argument : function.args())
      if (argument.hasByValAttr())
        memory.beginLife(argument, start);
    // Inserting a check splits its block. That is cheapest from the end, so the edits are planned
    // in order and then made in reverse.
    std::vector<std::function<void()>> edits;
    for (Instruction *instruction : program)
      plan(*instruction, start, edits);
    memory.prepare(allAccesses);
    for (const auto &edit : reverse(edits))
      edit();
    sites[frame.firstSite].size = sites.count() - frame.firstSite;
  }

private:
  using Edits = std::vector<std::function<void()>>;

  // Keeps the fixed allocas in the entry block, and returns the first other instruction.
  Instruction *gatherLocals() {
    BasicBlock &entry = function.getEntryBlock();
    Instruction *start = &*find_if_not(entry, [](const Instruction &instruction) {
      return isa<AllocaInst>(instruction) && cast<AllocaInst>(instruction).isStaticAlloca();
    });
    for (Instruction &instruction :
         make_early_inc_range(make_range(start->getIterator(), entry.end())))
      if (auto *local = dyn_cast<AllocaInst>(&instruction); local && local->isStaticAlloca())
        local->moveBefore(entry, start->getIterator());
    return OwnBuilder(start).createAnchor();
  }

  void survey(ArrayRef<Instruction *> program) {
    for (Argument &argument : function.args())
      if (argument.hasByValAttr())
        checking.variables[&argument] = sites.addVariable(INSTR_SITE_LOCAL, variableName(argument));
    for (Instruction *instruction : program) {
      if (auto *exit = dyn_cast<ReturnInst>(instruction)) {
        if (CallInst *call = tailCallBefore(*exit);
            call && (call->isMustTailCall() || !calls.modelOf(*call)))
          tailCalls.insert({call, exit});
      } else if (auto *local = dyn_cast<AllocaInst>(instruction)) {
        if (staysPrivate(*local, checking.functions))
          checking.privates.insert(local);
        else
          local->setAlignment(std::max(ObjectAlignment, local->getAlign()));
        if (!checking.isIgnored(local))
          checking.variables[local] = sites.addVariable(INSTR_SITE_LOCAL, variableName(*local));
      } else if (Value *local = startedLocal(*instruction)) {
        scoped.insert(local);
      } else if (const auto *call = dyn_cast<CallBase>(instruction)) {
        fillsStreams |= call->getCalledOperand()->getName() == "__overflow";
      }
    }
  }

  static Value *startedLocal(const Instruction &instruction) {
    const auto *call = dyn_cast<IntrinsicInst>(&instruction);
    return call && call->getIntrinsicID() == Intrinsic::lifetime_start
               ? getUnderlyingObject(call->getArgOperand(call->arg_size() - 1))
               : nullptr;
  }

  void plan(Instruction &instruction, Instruction *start, Edits &edits) {
    if (instruction.getParent() != countedBlock)
      counts = nullptr;
    countedBlock = instruction.getParent();
    const auto accesses = accessesOf(instruction);
    append_range(allAccesses, accesses);
    // Each edit goes right before its position, so those of one instruction must keep their order.
    edits.emplace_back([this, accesses, counted = planCounts(accesses), &instruction] {
      if (counted)
        memory.addCounts(*counted, &instruction);
      for (const Access &access : accesses)
        memory.check(access);
      finish(instruction, accesses.empty());
    });
    if (isRealCall(instruction))
      counts = nullptr;
    if (auto *local = dyn_cast<AllocaInst>(&instruction); local && !scoped.contains(local))
      memory.beginLife(*local, local->isStaticAlloca() ? start : local->getNextNode());
  }

  void finish(Instruction &instruction, bool accessesNothing) {
    auto *call = dyn_cast<CallBase>(&instruction);
    if (auto *local = dyn_cast_or_null<AllocaInst>(startedLocal(instruction)))
      memory.beginLife(*local, instruction.getNextNode());
    else if (isRealCall(instruction))
      calls.surround(*call, tailCalls.contains(call));
    else if (call && accessesNothing && hidesReads(*call))
      forgetWrites(call);
    else if (isa<LandingPadInst>(instruction))
      calls.forgetIfForeign(instruction.getNextNode());
    else if (isa<ReturnInst>(instruction) && !tailCalls.contains(&instruction))
      frame.leave(&instruction);
    else if (checking.wants(INSTR_DEAD_WRITES) && acquires(instruction))
      calls.addEffect(instruction.getNextNode(), INSTR_EFFECT_WAIT, frame.firstSite);
  }

  // Whether the instruction may wait for another thread, as locking a mutex does.
  static bool acquires(const Instruction &instruction) {
    if (const auto *load = dyn_cast<LoadInst>(&instruction))
      return load->isAtomic();
    return isa<AtomicRMWInst, AtomicCmpXchgInst, FenceInst>(instruction);
  }

  // The accesses in a stretch of code without calls are counted by one update at its start. Returns
  // the counts for that update if these accesses start a new stretch, and otherwise null.
  std::shared_ptr<AccessCounts> planCounts(ArrayRef<Access> accesses) {
    std::shared_ptr<AccessCounts> started;
    for (const Access &access : accesses) {
      for (const auto &[counter, amount] : memory.countsOf(access)) {
        if (!counts)
          counts = started = std::make_shared<AccessCounts>();
        (*counts)[counter] += amount;
      }
    }
    return started;
  }

  Checking &checking;
  SiteTable &sites;
  Function &function;
  CheckedFrame frame;
  CallChecker calls;
  AccessChecker memory;
  // The function writes directly into a stdio buffer, as the inline putc_unlocked does.
  bool fillsStreams = false;
  SmallPtrSet<const Value *, 8> scoped;          // Locals that have lifetime markers.
  SmallPtrSet<const Instruction *, 8> tailCalls; // The tail calls, and the returns after them.
  std::vector<Access> allAccesses;
  std::shared_ptr<AccessCounts> counts;
  const BasicBlock *countedBlock = nullptr;
};

} // namespace

void addDeadWriteChecks(Module &module, Compilation &compilation, const SourceNotes &notes) {
  const std::vector<Function *> functions = claimFunctions(module);
  Checking checking(module, compilation, notes);
  checking.functions.insert(functions.begin(), functions.end());
  // The runtime numbers sites by function, so the globals are listed as the sites of a dummy one.
  const uint32_t entry = checking.sites.addVariable(INSTR_SITE_ENTRY, "");
  Constant *globals = describeGlobals(module, checking);
  checking.sites[entry].size = checking.sites.count();
  checking.sites[entry].offset = static_cast<int32_t>(checking.analyses);
  for (Function *function : functions)
    Checker(checking, *function).run();
  checking.sites.finish("__instr_dead", nullptr, globals);
}

} // namespace instr
