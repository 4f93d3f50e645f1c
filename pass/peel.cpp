#include "peel.h"

#include "feedback.h"
#include "remark.h"
#include "weights.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopPeel.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace instr {
namespace {

// Its operands are the numbers of arrivals that made at least one trip, two, and so on.
constexpr StringLiteral PeelHint = "instr.peel";
constexpr int64_t MaxPeeled = 3;
constexpr double MinEndedShare = 0.75;
constexpr size_t MaxPeeledSize = 24; // Instructions.
// In one function. LLVM goes over the outer loop again for each.
constexpr unsigned MaxPeeledLoops = 32;

uint64_t arrivalsReaching(const fb_record &trips, int64_t trip) {
  uint64_t sum = 0;
  for (const fb_entry &bucket : entriesOf(trips))
    sum = SaturatingAdd(sum, bucket.value >= trip ? bucket.count : 0);
  return sum;
}

bool isSmallAndRotated(const Loop &loop) {
  size_t size = 0;
  for (const BasicBlock *block : loop.blocks())
    size += block->size();
  return size <= MaxPeeledSize && loop.isInnermost() && loop.isRotatedForm() &&
         isa<BranchInst>(loop.getLoopLatch()->getTerminator()) && loop.isSafeToClone();
}

void peel(Loop &loop, ArrayRef<uint64_t> reaching, FunctionAnalysisManager &analyses) {
  Function &function = *loop.getHeader()->getParent();
  auto &loops = analyses.getResult<LoopAnalysis>(function);
  auto &tree = analyses.getResult<DominatorTreeAnalysis>(function);
  auto &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  auto &assumptions = analyses.getResult<AssumptionAnalysis>(function);
  simplifyLoop(&loop, &tree, &loops, &evolution, &assumptions, nullptr, /*PreserveLCSSA=*/false);
  if (!isSmallAndRotated(loop) || !canPeel(&loop))
    return;
  formLCSSARecursively(*loop.getOutermostLoop(), tree, &loops, &evolution);
  remark(*loop.getLoopLatch()->getTerminator(), "peeling",
         "{0} trips are peeled, as {1:P0} of its runs end within them", reaching.size() - 1,
         1 - share(reaching.back(), reaching[0]));
  for (const auto &[entered, left] : zip(reaching, drop_begin(reaching))) {
    Instruction *test = loop.getLoopLatch()->getTerminator();
    SmallVector<uint64_t, 2> counts{std::max<uint64_t>(left, 1), entered - left};
    if (test->getSuccessor(0) != loop.getHeader())
      std::swap(counts[0], counts[1]);
    ValueToValueMapTy copies;
    peelLoop(&loop, 1,
#if LLVM_VERSION_MAJOR >= 21
             /*PeelLast=*/false,
#endif
             &loops, &evolution, tree, &assumptions, /*PreserveLCSSA=*/true, copies);
    setCounts(*cast<Instruction>(copies[test]), counts);
  }
}

} // namespace

Metadata *peelingHint(LLVMContext &context, const fb_record &trips) {
  SmallVector<Metadata *> operands{MDString::get(context, PeelHint)};
  for (int64_t trip = 1; trip <= MaxPeeled + 1; trip++) {
    const uint64_t count = arrivalsReaching(trips, trip);
    operands.push_back(ConstantAsMetadata::get(ConstantInt::get(Type::getInt64Ty(context), count)));
    if (trip > 1 && share(count, arrivalsReaching(trips, 1)) <= 1 - MinEndedShare)
      return MDNode::get(context, operands);
  }
  return nullptr;
}

void peelHintedLoops(Function &function, FunctionAnalysisManager &analyses) {
  unsigned peeled = 0;
  for (Loop *loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder())
    if (const MDNode *hint = findOptionMDForLoop(loop, PeelHint); hint && peeled < MaxPeeledLoops) {
      peeled++;
      peel(*loop,
           to_vector(map_range(drop_begin(hint->operands()),
                               [](const MDOperand &count) {
                                 return mdconst::extract<ConstantInt>(count)->getZExtValue();
                               })),
           analyses);
    }
  if (peeled)
    analyses.invalidate(function, PreservedAnalyses::none());
}

} // namespace instr
