// LLVM takes a count of 0 to mean that speed does not matter. For code without loops that is true
// enough. But a loop that training missed may be where another input spends all its time.
#include "annotate/cold_functions.h"

#include "annotate/missed_loops.h"
#include "annotate/weights.h"
#include "support/remark.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace instr {
namespace {

// An edge towards a missed loop gets a probability of at most 1 in this many, so that the counts of
// the code around it hardly change.
constexpr uint64_t Rarity = 256;
// A factor on the loop's count that makes up for unweighted branches within it.
constexpr uint64_t Margin = 16;
// How deep to look for calls that leave the module.
constexpr unsigned MaxCallDepth = 8;

class Protector {
public:
  Protector(const MatchedFunctions &subjects, const ProfileSummaryInfo &summary)
      : summary(summary) {
    for (const MatchedFunction &subject : subjects)
      if (summary.isColdCount(subject.match.hottestBlock()))
        cold.insert(&subject.function());
  }

  void visit(const MatchedFunction &subject) {
    const FunctionSites &sites = *subject.sites;
    // All its calls have gone to clones.
    if (subject.match.invocations == 0 && fb_function_invocations(subject.trained) > 0)
      return;
    if (subject.match.invocations == 0 &&
        any_of(sites.calls,
               [&](const CallSite &site) {
                 return site.call->getCalledFunction() == &sites.function;
               }) &&
        computesAlone(sites.function, 0))
      pending.push_back(&sites.function);
    if (!is_contained(subject.match.blocks, 0) || sites.blocks.size() == 1)
      return;

    const DominatorTree tree(sites.function);
    const LoopInfo loops(tree);
    SmallVector<const Loop *> missed;
    for (const Loop *loop : loops.getLoopsInPreorder())
      if (countOf(subject, loop->getHeader()) == 0 && loop->isInnermost() &&
          isComputeBound(*loop, tree))
        missed.push_back(loop);
    const bool wantsSpeed = !sites.function.hasOptSize() && !sites.function.hasOptNone();
    for (const Loop *loop : missed) {
      if (wantsSpeed)
        remark(*loop->getHeader()->getTerminator(), "untrained",
               "training never entered this loop, so it is optimised for speed all the same");
      for (BasicBlock *block : loop->blocks())
        addCallees(*block);
    }
    if (!missed.empty())
      warm(subject, missed, loops);
  }

  // Without an entry count, a function is optimised as if there were no feedback.
  void warmCallees() {
    while (!pending.empty()) {
      Function *function = pending.pop_back_val();
      if (!cold.erase(function) || !computesAlone(*function, 0))
        continue;
      function->setMetadata(LLVMContext::MD_prof, nullptr);
      function->setSectionPrefix("unlikely");
      for (BasicBlock &block : *function)
        addCallees(block);
    }
  }

  FunctionSet stillCold() {
    for (const Function *function : warmed)
      cold.erase(function);
    return std::move(cold);
  }

private:
  static uint64_t countOf(const MatchedFunction &subject, const BasicBlock *block) {
    return subject.match.blocks[subject.sites->blockNumbers.at(block)];
  }

  bool callsOut(const Instruction &instruction, unsigned depth) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    if (!call || isa<IntrinsicInst>(call) || call->isInlineAsm() || call->doesNotReturn() ||
        call->onlyReadsMemory())
      return false;
    return !call->getCalledFunction() || !computesAlone(*call->getCalledFunction(), depth + 1);
  }

  bool computesAlone(const Function &function, unsigned depth) {
    if (function.isDeclaration() || depth > MaxCallDepth)
      return false;
    if (alone.try_emplace(&function, true).second) {
      const bool result = none_of(instructions(function), [&](const Instruction &instruction) {
        return callsOut(instruction, depth);
      });
      alone[&function] = result;
    }
    return alone[&function];
  }

  // Whether the loop's own code decides its speed. One that calls out of the module in every
  // iteration spends its time in the callee, so it may as well be optimised for size.
  bool isComputeBound(const Loop &loop, const DominatorTree &tree) {
    const BasicBlock *latch = loop.getLoopLatch();
    return none_of(loop.blocks(), [&](const BasicBlock *block) {
      return latch && tree.dominates(block, latch) &&
             any_of(*block,
                    [&](const Instruction &instruction) { return callsOut(instruction, 0); });
    });
  }

  void addCallees(BasicBlock &block) {
    for (Instruction &instruction : block)
      if (auto *call = dyn_cast<CallBase>(&instruction); call && call->getCalledFunction())
        pending.push_back(call->getCalledFunction());
  }

  // Sets weights by which the loops are rarely entered but run long, so their counts are not cold.
  void warm(const MatchedFunction &subject, ArrayRef<const Loop *> missed, const LoopInfo &loops) {
    SmallVector<const BasicBlock *> ahead;
    SmallPtrSet<const BasicBlock *, 32> onTheWay;
    for (const Loop *loop : missed)
      if (onTheWay.insert(loop->getHeader()).second)
        ahead.push_back(loop->getHeader());
    SmallPtrSet<const BasicBlock *, 8> opened;
    while (!ahead.empty())
      for (const BasicBlock *from : predecessors(ahead.pop_back_val())) {
        if (countOf(subject, from) > 0)
          opened.insert(from);
        else if (onTheWay.insert(from).second)
          ahead.push_back(from);
      }
    for (const BasicBlock *from : opened)
      openWay(subject, *from, onTheWay);
    if (subject.match.invocations == 0) {
      subject.function().setEntryCount(1);
      subject.function().setSectionPrefix("unlikely");
    }
    warmed.insert(&subject.function());

    weighMissedLoops(missed, loops,
                     SaturatingMultiply(Margin, summary.getOrCompColdCountThreshold() + 1),
                     [&](const Loop &loop) { return countOf(subject, loop.getHeader()) > 0; });
  }

  // Gives a small weight to the edges from `from` that lead to a missed loop.
  static void openWay(const MatchedFunction &subject, const BasicBlock &from,
                      const SmallPtrSetImpl<const BasicBlock *> &onTheWay) {
    const uint32_t number = subject.sites->blockNumbers.at(&from);
    SmallVector<uint64_t, 2> counts = subject.match.edges[number];
    if (counts.size() < 2)
      return;
    const uint64_t scale = divideCeil(Rarity, countOf(subject, &from));
    for (const auto &[count, next] : zip(counts, successors(&from)))
      count = onTheWay.contains(next) ? 1 : count * scale;
    setCounts(*subject.sites->blocks[number].block->getTerminator(), counts);
  }

  const ProfileSummaryInfo &summary;
  SmallVector<Function *> pending; // Called from a missed loop.
  DenseMap<const Function *, bool> alone;
  FunctionSet cold;
  FunctionSet warmed;
};

} // namespace

FunctionSet findColdFunctions(const MatchedFunctions &subjects, const ProfileSummaryInfo &summary,
                              bool protectUntrained) {
  Protector protector(subjects, summary);
  if (protectUntrained)
    for (const MatchedFunction &subject : subjects)
      protector.visit(subject);
  protector.warmCallees();
  return protector.stillCold();
}

} // namespace instr
