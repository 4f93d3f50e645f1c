// A saturating addition first asks whether the signs agree, which is a toss-up, and then whether
// the sum's differs, which is rare. SimplifyCFG joins the two tests in the first one's branch, and
// gives it the weights of both. The back end splits them again, as it cannot know how the first one
// went.
#include "transform/joined_tests.h"

#include "annotate/weights.h"
#include "support/remark.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace instr {
namespace {

// Marks a branch whose own test went each way at least this often.
constexpr StringLiteral EvenBranchKind = "instr.even";
constexpr double MinEvenShare = 0.2;
constexpr double MaxJoinedRarerShare = 0.05;

} // namespace

void noteEvenBranches(Function &function) {
  for (BasicBlock &block : function)
    if (rarerShareOf(*block.getTerminator()).value_or(0) >= MinEvenShare)
      block.getTerminator()->setMetadata(EvenBranchKind, MDNode::get(function.getContext(), {}));
}

void keepTestsJoined(Function &function, FunctionAnalysisManager &analyses, uint64_t hotCount) {
  using namespace PatternMatch;
  // LLVM 22 gives those weights to the select that joins the tests too. The back end then takes the
  // first test for predictable, and makes a branch of the select.
  for (Instruction &instruction : instructions(function))
    if (isa<SelectInst>(instruction) && instruction.getType()->isIntegerTy(1))
      instruction.setMetadata(LLVMContext::MD_prof, nullptr);
  for (BasicBlock &block : function) {
    Instruction &branch = *block.getTerminator();
    const double rarer = rarerShareOf(branch).value_or(1);
    if (rarer > MaxJoinedRarerShare || !branch.hasMetadata(EvenBranchKind) ||
        !match(cast<BranchInst>(branch).getCondition(), m_LogicalOp()) ||
        analyses.getResult<BlockFrequencyAnalysis>(function).getBlockProfileCount(&block).value_or(
            0) < hotCount)
      continue;
    remark(branch, "conditions",
           "one branch for two tests, since the first goes both ways and together they go one way "
           "an estimated {0:P0} of the time",
           1 - rarer);
    // The back end does not split a branch that has this mark.
    branch.setMetadata(LLVMContext::MD_unpredictable,
                       MDBuilder(function.getContext()).createUnpredictable());
  }
}

} // namespace instr
