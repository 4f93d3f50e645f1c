// A search, such as a compressor's for a match, rejects a candidate at the first test that it
// fails. Many pass the first test by chance and fail the second, so the first branch mispredicts,
// though the two together nearly always have the same outcome. So the second test is if-converted,
// and one branch decides.
//
// Branch weights tell how well a branch predicts only if it follows no pattern. That holds well
// enough where data is compared with data. Tests of bounds, flags and constants often have a
// pattern, and merging them makes programs slower.
#include "transform/merge_conditions.h"

#include "annotate/weights.h"
#include "sites/diamond.h"
#include "support/remark.h"
#include "transform/estimated_time.h"
#include "transform/if_convert.h"

#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace instr {
namespace {

// The mispredictions that merging must save for each candidate, and the share of them that may be
// left. Those cost more than before, since the second test's loads now wait for the first.
constexpr double MinMissesSaved = 0.08;
constexpr double MaxMissesLeft = 0.5;

// A branch on whether a loaded value equals a variable.
struct EqualityTest {
  BranchInst *branch;
  bool passesIfTrue;
  double passShare;

  BasicBlock *block() const { return branch->getParent(); }
  BasicBlock *passed() const { return branch->getSuccessor(!passesIfTrue); }
  BasicBlock *failed() const { return branch->getSuccessor(passesIfTrue); }
};

std::optional<EqualityTest> testIn(BasicBlock &block, const BranchProbabilityInfo &odds) {
  using namespace PatternMatch;
  auto *branch = dyn_cast<BranchInst>(block.getTerminator());
  const auto *compare =
      branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  const auto isLoaded = [](Value *value) {
    return match(value, m_ZExtOrSExtOrSelf(m_Load(m_Value())));
  };
  if (!compare || !compare->isEquality() || branch->getSuccessor(0) == branch->getSuccessor(1) ||
      any_of(compare->operands(), IsaPred<Constant>) || none_of(compare->operands(), isLoaded))
    return std::nullopt;
  const bool passesIfTrue = compare->isTrueWhenEqual();
  return EqualityTest{branch, passesIfTrue,
                      asShare(odds.getEdgeProbability(&block, passesIfTrue ? 0U : 1U))};
}

// It must not matter which test failed. Otherwise what follows would wait for both of them.
bool canMerge(const EqualityTest &first, const EqualityTest &second) {
  return second.failed() == first.failed() && second.block()->getSinglePredecessor() &&
         !second.block()->hasAddressTaken() && canPredicateArm(*second.block()) &&
         all_of(first.failed()->phis(), [&](const PHINode &phi) {
           return phi.getIncomingValueForBlock(first.block()) ==
                  phi.getIncomingValueForBlock(second.block());
         });
}

bool paysToMerge(const EqualityTest &first, const EqualityTest &second) {
  const auto missRate = [](double share) { return std::min(share, 1 - share); };
  const double before = missRate(first.passShare) + first.passShare * missRate(second.passShare);
  const double after = missRate(first.passShare * second.passShare);
  return before - after >= MinMissesSaved && after <= before * MaxMissesLeft;
}

// Without the marks, the back end would make branches of the selects and split the new branch.
void merge(const EqualityTest &first, const EqualityTest &second) {
  const double bothShare = first.passShare * second.passShare;
  remark(*first.branch, "conditions",
         "one branch for two tests, since the first held {0:P0} of the time and both only {1:P0}",
         first.passShare, bothShare);
  MDNode *unpredictable = MDBuilder(first.branch->getContext()).createUnpredictable();
  first.branch->setMetadata(LLVMContext::MD_unpredictable, unpredictable);
  IRBuilder<> builder(first.branch);
  Value *firstCondition = builder.CreateFreeze(first.branch->getCondition());
  hoistArm(*second.block(), *first.branch, firstCondition);
  const auto passes = [&](const EqualityTest &test, Value *condition) {
    return test.passesIfTrue ? condition : builder.CreateNot(condition);
  };
  Value *firstPasses = passes(first, firstCondition);
  Value *secondPasses = passes(second, builder.CreateFreeze(second.branch->getCondition()));
  BranchInst *both =
      builder.CreateCondBr(builder.CreateAnd(firstPasses, secondPasses), second.passed(),
                           first.failed(), /*BranchWeights=*/nullptr, unpredictable);
  setShares(*both, {bothShare, 1 - bothShare});
  for (const BranchInst *each : {first.branch, second.branch})
    both->copyMetadata(*each, LLVMContext::MD_loop);
  first.failed()->removePredecessor(second.block(), /*KeepOneInputPHIs=*/true);
  second.passed()->replacePhiUsesWith(second.block(), first.block());
  first.branch->eraseFromParent();
  second.block()->eraseFromParent();
}

} // namespace

void mergeConditions(Function &function, FunctionAnalysisManager &analyses, uint64_t hotCount) {
  if (!allowsPredication(function))
    return;
  const auto &odds = analyses.getResult<BranchProbabilityAnalysis>(function);
  SmallVector<std::pair<EqualityTest, EqualityTest>> pairs;
  SmallPtrSet<const BasicBlock *, 8> seconds;
  for (BasicBlock *block : hotBlocksInOrder(function, analyses, hotCount)) {
    const auto first = seconds.contains(block) ? std::nullopt : testIn(*block, odds);
    const auto second = first ? testIn(*first->passed(), odds) : std::nullopt;
    if (first && second && paysToMerge(*first, *second) && canMerge(*first, *second)) {
      pairs.emplace_back(*first, *second);
      seconds.insert(second->block());
    }
  }
  for (const auto &[first, second] : pairs)
    merge(first, second);
  if (!pairs.empty())
    analyses.invalidate(function, PreservedAnalyses::none());
}

} // namespace instr
