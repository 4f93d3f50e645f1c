// LLVM takes a count of 0 to mean that speed does not matter. For straight code it hardly does. But
// a loop that training missed may be where another input spends all its time.
#include "untrained.h"

#include "remark.h"
#include "weights.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace instr {
namespace {

// The way to a missed loop gets at most one part in this many, so the counts around it stay put.
constexpr uint64_t Rarity = 256;
// Allows for the unweighted branches on that way and within the loop.
constexpr uint64_t Margin = 16;

class Protector {
public:
  explicit Protector(const ProfileSummaryInfo &summary) : summary(summary) {}

  void visit(const Subject &subject) {
    const FunctionSites &sites = *subject.sites;
    const bool neverRan = subject.match.invocations == 0;
    if (neverRan && any_of(sites.calls, [&](const CallSite &site) {
          return site.call->getCalledFunction() == &sites.function;
        }))
      pending.push_back(&sites.function);
    if (!is_contained(subject.match.blocks, 0) || sites.blocks.size() == 1)
      return;

    const LoopInfo loops{DominatorTree(sites.function)};
    SmallVector<const Loop *> missed;
    for (const Loop *loop : loops.getLoopsInPreorder())
      if (countOf(subject, loop->getHeader()) == 0 &&
          (loop->isOutermost() || countOf(subject, loop->getParentLoop()->getHeader()) > 0))
        missed.push_back(loop);
    for (const Loop *loop : missed) {
      remark(*loop->getHeader()->getTerminator(), "untrained",
             "training never entered this loop, so it is optimised as without feedback");
      for (BasicBlock *block : loop->blocks())
        addCallees(*block);
    }
    if (missed.empty())
      return;
    if (neverRan)
      forgetCounts(sites.function);
    else
      warm(subject, missed);
  }

  void warmCallees() {
    SmallPtrSet<const Function *, 32> seen;
    while (!pending.empty()) {
      Function *function = pending.pop_back_val();
      if (!seen.insert(function).second || !cold.contains(function))
        continue;
      forgetCounts(*function);
      for (BasicBlock &block : *function)
        addCallees(block);
    }
  }

  SmallPtrSet<const Function *, 32> cold;

private:
  static uint64_t countOf(const Subject &subject, const BasicBlock *block) {
    return subject.match.blocks[subject.sites->blockNumbers.at(block)];
  }

  // It still goes among the cold functions.
  static void forgetCounts(Function &function) {
    function.setMetadata(LLVMContext::MD_prof, nullptr);
    function.setSectionPrefix("unlikely");
  }

  void addCallees(BasicBlock &block) {
    for (Instruction &instruction : block)
      if (auto *call = dyn_cast<CallBase>(&instruction); call && call->getCalledFunction())
        pending.push_back(call->getCalledFunction());
  }

  // The loops are made rare but long, which puts their counts just above cold.
  void warm(const Subject &subject, ArrayRef<const Loop *> missed) {
    SmallVector<const BasicBlock *> ahead;
    SmallPtrSet<const BasicBlock *, 32> onTheWay;
    for (const Loop *loop : missed)
      if (onTheWay.insert(loop->getHeader()).second)
        ahead.push_back(loop->getHeader());
    uint64_t scale = 1;
    SmallPtrSet<const BasicBlock *, 8> opened;
    while (!ahead.empty())
      for (const BasicBlock *from : predecessors(ahead.pop_back_val())) {
        if (countOf(subject, from) > 0)
          opened.insert(from);
        else if (onTheWay.insert(from).second)
          ahead.push_back(from);
      }
    for (const BasicBlock *from : opened)
      scale = std::max(scale, openWay(subject, *from, onTheWay));

    const uint64_t trips =
        SaturatingMultiply(scale * Margin, summary.getOrCompColdCountThreshold() + 1);
    for (const Loop *loop : missed)
      for (BasicBlock *block : loop->blocks())
        if (loop->isLoopExiting(block) && isa<BranchInst, SwitchInst>(block->getTerminator()))
          setCounts(*block->getTerminator(),
                    to_vector(map_range(successors(block), [&](const BasicBlock *next) {
                      return loop->contains(next) ? std::min<uint64_t>(trips, UINT32_MAX / 4) : 1;
                    })));
  }

  // Returns by how much less than once the way is now taken.
  static uint64_t openWay(const Subject &subject, const BasicBlock &from,
                          const SmallPtrSetImpl<const BasicBlock *> &onTheWay) {
    const uint32_t number = subject.sites->blockNumbers.at(&from);
    SmallVector<uint64_t, 2> counts = subject.match.edges[number];
    if (counts.size() < 2)
      return 1;
    const uint64_t scale = divideCeil(Rarity, countOf(subject, &from));
    for (const auto &[count, next] : zip(counts, successors(&from)))
      count = onTheWay.contains(next) ? 1 : count * scale;
    setCounts(*subject.sites->blocks[number].block->getTerminator(), counts);
    return scale;
  }

  const ProfileSummaryInfo &summary;
  SmallVector<Function *> pending; // Called from a missed loop.
};

} // namespace

void protectUntrained(const Subjects &subjects, const ProfileSummaryInfo &summary) {
  Protector protector(summary);
  for (const Subject &subject : subjects) {
    if (summary.isColdCount(subject.match.hottestBlock()))
      protector.cold.insert(&subject.function());
    protector.visit(subject);
  }
  protector.warmCallees();
}

} // namespace instr
