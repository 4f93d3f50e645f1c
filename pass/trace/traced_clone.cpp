// Each function gets a traced copy of its code, and a switch: a byte that the runtime sets. The
// original code tests the switch on entry and, for a memory trace, in its loops, and goes over to
// the same place in the copy (Arnold and Ryder, "A framework for reducing the cost of instrumented
// code", PLDI 2001). Where only the entry has a test, the copy is a function of its own, so that
// the original keeps its frame and its registers.
#include "trace/traced_clone.h"

#include "trace/builder.h"
#include "trace/eligibility.h"
#include "trace/record.h"
#include "trace/switch_points.h"
#include "trace/tail_calls.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/SSAUpdaterBulk.h>

using namespace llvm;

namespace instr {
namespace {

// Gives a function its traced copy, and adds the branches between the original and the copy.
class Copier {
public:
  Copier(Tracing &tracing, Function &function, FunctionAnalysisManager &analyses)
      : tracing(tracing), function(function), analyses(analyses),
        number(tracing.sites.startFunction(function)) {}

  void run() {
    if (tracing.options.callTrace) {
      exposeTailCalls(function);
      // The reader tells calls apart by their frame address, so link-time optimisation must not
      // inline a function whose calls are traced.
      function.removeFnAttr(Attribute::AlwaysInline);
      function.addFnAttr(Attribute::NoInline);
    }
    EliminateUnreachableBlocks(function);
    analyses.clear(function, function.getName());
    crossings = findCrossings(tracing, function, analyses);
    if (crossings.heads.empty() && canForward())
      copyApart();
    else
      copyWithin();
    analyses.clear(function, function.getName());
  }

private:
  static constexpr int64_t Skip = offsetof(instr_trace_thread, skip);

  // ---- The tests ----

  Value *isSwitchedOn(OwnBuilder &builder) const {
    return builder.CreateIsNotNull(builder.load(builder.getInt8Ty(), tracing.switches, number));
  }

  // Makes `head`, which ends in an unconditional branch, go to `traced` instead if the switch is on
  // and the thread has no steps left to skip. Returns the new predecessor of `traced`.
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
    recordEvents(tracing, function, analyses.getResult<TargetLibraryAnalysis>(function), blocks,
                 start);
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
    for (const auto &[head, hasWayBack] : crossings.heads)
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
    // Keep each blockaddress pointing to the original block; remapping would point it to the copy.
    for (BasicBlock *block : originals)
      if (BlockAddress *address = BlockAddress::lookup(block))
        copies[address] = address;
    remapInstructionsInBlocks(traced, copies);
    const auto copyOf = [&](BasicBlock *block) { return cast<BasicBlock>(copies[block]); };

    BasicBlock *start = BasicBlock::Create(function.getContext(), "", &function);
    Instruction *firstJump = IRBuilder<>(start).CreateBr(copyOf(body));
    addWayIn(&function.getEntryBlock(), start);
    for (const auto &[head, hasWayBack] : crossings.heads) {
      passPhis(head, addWayIn(head, copyOf(head)), copyOf(head));
      if (hasWayBack) {
        addWayBack(copyOf(head), head);
        passPhis(copyOf(head), copyOf(head), head);
      }
    }
    for (BasicBlock *block : crossings.gotos) {
      Instruction *jump = copyOf(block)->getTerminator();
      for (BasicBlock *label : successors(jump))
        label->removePredecessor(copyOf(block), /*KeepOneInputPHIs=*/true);
      ReplaceInstWithInst(jump, BranchInst::Create(block));
    }
    if (!crossings.heads.empty())
      joinValues(values);
    record(traced, firstJump);
  }

  // Restores SSA form. Control can now cross between the two copies, so a use may be reached from
  // the definition in either.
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
  Crossings crossings;
};

} // namespace

void addTraces(Module &module, FunctionAnalysisManager &analyses, Compilation &compilation) {
  const std::vector<Function *> functions = claimFunctions(module);
  if (functions.empty())
    return;
  Tracing tracing(module, compilation, functions.size());
  for (Function *function : functions)
    Copier(tracing, *function, analyses).run();
  tracing.sites.finish("__instr_trace", tracing.switches, nullptr);
}

} // namespace instr
