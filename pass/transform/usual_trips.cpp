#include "transform/usual_trips.h"

#include "annotate/weights.h"
#include "match/profile_lookup.h"
#include "support/expander.h"
#include "support/remark.h"
#include "transform/branch_or_select.h"
#include "transform/full_unrolling.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <cmath>

using namespace llvm;

namespace instr {
namespace {

// Its operands are pairs of a trip count and the percentage of the loop's runs that have it.
constexpr StringLiteral UsualTripsProperty = "instr.loop.usual_trips";

constexpr int64_t FewestUsualTrips = 2;
constexpr int64_t MostUsualTrips = 64;
// The histogram has a bucket for each trip count below this one, and then for ranges of them.
constexpr int64_t FirstRange = 4;
constexpr double MinOnlyLengthShare = 0.9;
constexpr double MaxAverageFraction = 0.02;
constexpr double MinLengthWork = 0.15;
// The runs in the ranges may be this much longer than their lower bounds, on average.
constexpr double MaxRangeExcess = 0.15;
// The original loop counts as running this often at least, since other inputs may need it.
constexpr double MinOriginalShare = 0.1;
// A copy too long to be unrolled is vectorised instead, which makes it about this many times
// larger.
constexpr size_t VectorisedCopies = 4;

struct UsualTrips {
  uint64_t trips;
  double share; // Of the loop's runs.
};

// The histogram's buckets are wide, so the exact average says where in them the runs lie.
SmallVector<UsualTrips> findUsualTrips(const fb_record &histogram, const fb_record &loop) {
  const double average = share(loop.counts[FB_ITERATE], loop.counts[FB_POSITIVE]);
  const int64_t whole = std::llround(average);
  uint64_t runs = 0;
  const fb_entry *ofAverage = nullptr;
  for (const fb_entry &bucket : entriesOf(histogram)) {
    runs += bucket.value > 0 ? bucket.count : 0;
    if (bucket.value <= whole && (!ofAverage || bucket.value > ofAverage->value))
      ofAverage = &bucket;
  }
  if (!ofAverage || whole > MostUsualTrips)
    return {};
  if (share(ofAverage->count, runs) >= MinOnlyLengthShare &&
      std::abs(average - static_cast<double>(whole)) <= MaxAverageFraction)
    return {{static_cast<uint64_t>(whole), share(ofAverage->count, runs)}};

  // Several lengths are found only if they are the buckets' lower bounds, which are powers of two.
  SmallVector<UsualTrips> found;
  double least = 0;
  double leastInRanges = 0;
  for (const fb_entry &bucket : entriesOf(histogram)) {
    const double part = share(bucket.count, runs);
    const double work = part * static_cast<double>(bucket.value);
    least += work;
    leastInRanges += bucket.value >= FirstRange ? work : 0;
    if (work >= MinLengthWork * average && bucket.value >= FirstRange &&
        bucket.value <= MostUsualTrips)
      found.push_back({static_cast<uint64_t>(bucket.value), part});
  }
  if (average - least > MaxRangeExcess * leastInRanges)
    return {};
  sort(found, [](const UsualTrips &a, const UsualTrips &b) {
    return std::tie(a.share, a.trips) > std::tie(b.share, b.trips);
  });
  return found;
}

// Reads the property, and removes it so that no later run copies the loop again.
SmallVector<UsualTrips> takeUsualTrips(Loop &loop) {
  const MDNode *property = findOptionMDForLoop(&loop, UsualTripsProperty);
  if (!property)
    return {};
  const auto operand = [&](unsigned i) {
    return mdconst::extract<ConstantInt>(property->getOperand(i))->getZExtValue();
  };
  SmallVector<UsualTrips> usual;
  for (unsigned i = 1; i + 1 < property->getNumOperands(); i += 2)
    usual.push_back({operand(i), share(operand(i + 1), 100)});
  loop.setLoopID(makePostTransformationMetadata(property->getContext(), loop.getLoopID(),
                                                {UsualTripsProperty}, {}));
  return usual;
}

// Has the loop end after `trips` trips, whatever its own condition says.
void fixTrips(Loop &loop, uint64_t trips) {
  auto *latch = cast<BranchInst>(loop.getLoopLatch()->getTerminator());
  IRBuilder<> builder(loop.getHeader(), loop.getHeader()->begin());
  PHINode *done = builder.CreatePHI(builder.getInt32Ty(), 2);
  builder.SetInsertPoint(latch);
  Value *next = builder.CreateNUWAdd(done, builder.getInt32(1));
  done->addIncoming(builder.getInt32(0), loop.getLoopPreheader());
  done->addIncoming(next, latch->getParent());
  if (loop.contains(latch->getSuccessor(0)))
    latch->swapSuccessors();
  latch->setCondition(builder.CreateICmpEQ(next, builder.getInt32(trips)));
  setCounts(*latch, {1, trips - 1});
}

// Once they are unrolled, two copies begin and end alike. SimplifyCFG would merge those parts,
// which could then not be vectorised. It moves nothing across this call, which makes no code.
void keepApart(Instruction &before) {
  IRBuilder<>(&before)
      .CreateIntrinsic(Intrinsic::sideeffect, ArrayRef<Type *>(), {})
      ->setCannotMerge();
}

// Puts a copy of the loop beside it, which runs instead if `repeats`, its backedge-taken count, is
// one less than `trips`. That happens with the probability `odds`.
void addCopy(Loop &loop, Value *repeats, uint64_t trips, double odds, LoopInfo &loops,
             DominatorTree &tree) {
  BasicBlock *test = loop.getLoopPreheader();
  BasicBlock *preheader = SplitBlock(test, test->getTerminator(), &tree, &loops);
  ValueToValueMapTy map;
  SmallVector<BasicBlock *> blocks;
  Loop *copy = cloneLoopWithPreheader(preheader, test, &loop, map, "", &loops, &tree, blocks);
  remapInstructionsInBlocks(blocks, map);
  BasicBlock *exit = loop.getExitBlock();
  for (PHINode &phi : exit->phis()) {
    Value *result = phi.getIncomingValueForBlock(loop.getLoopLatch());
    Value *copied = map.lookup(result);
    phi.addIncoming(copied ? copied : result, copy->getLoopLatch());
  }
  tree.changeImmediateDominator(
      exit, tree.findNearestCommonDominator(tree[exit]->getIDom()->getBlock(), test));
  copy->setLoopID(makePostTransformationMetadata(test->getContext(), loop.getLoopID(), {}, {}));
  fixTrips(*copy, trips);
  keepApart(*copy->getLoopPreheader()->getTerminator());
  keepApart(*SplitEdge(copy->getLoopLatch(), exit, &tree, &loops)->getTerminator());

  Instruction *jump = test->getTerminator();
  IRBuilder<> builder(jump);
  Value *isUsual = builder.CreateICmpEQ(repeats, ConstantInt::get(repeats->getType(), trips - 1));
  setShares(*builder.CreateCondBr(isUsual, copy->getLoopPreheader(), preheader), {odds, 1 - odds});
  jump->eraseFromParent();
}

// Returns whether it made any copy.
bool copyLoop(Loop &loop, ArrayRef<UsualTrips> usual, LoopInfo &loops, DominatorTree &tree,
              ScalarEvolution &evolution) {
  simplifyLoop(&loop, &tree, &loops, &evolution, nullptr, nullptr, /*PreserveLCSSA=*/false);
  if (!loop.isLoopSimplifyForm() || !loop.isSafeToClone() ||
      loop.getExitingBlock() != loop.getLoopLatch() ||
      !isa<BranchInst>(loop.getLoopLatch()->getTerminator()))
    return false;
  formLCSSA(loop, tree, &loops, &evolution);
  Instruction *start = loop.getLoopPreheader()->getTerminator();
  const SCEV *count = evolution.getBackedgeTakenCount(&loop);
  SCEVExpander expander = makeExpander(evolution);
  if (isa<SCEVCouldNotCompute, SCEVConstant>(count) || !expander.isSafeToExpandAt(count, start))
    return false;
  const ConstantRange possible = evolution.getUnsignedRange(count);
  Value *repeats = nullptr;
  double left = 1;
  for (const auto &[trips, part] : usual) {
    if (possible.getUnsignedMax().ult(trips - 1))
      continue;
    if (!repeats)
      repeats = expander.expandCodeFor(count, count->getType(), start);
    remark(*loop.getHeader()->getTerminator(), "loops",
           "has a copy for {0} trips, which {1:P0} of its runs make", trips, part);
    const double taken = part * (1 - MinOriginalShare);
    addCopy(loop, repeats, trips, std::min(1.0, taken / left), loops, tree);
    left -= taken;
  }
  evolution.forgetAllLoops();
  evolution.forgetBlockAndLoopDispositions();
  return repeats;
}

} // namespace

MDNode *usualTripsProperty(LLVMContext &context, const fb_record &trips, const fb_record &loop) {
  SmallVector<Metadata *> operands{MDString::get(context, UsualTripsProperty)};
  for (const UsualTrips &usual : findUsualTrips(trips, loop))
    if (usual.trips >= FewestUsualTrips)
      for (const uint64_t number : {usual.trips, static_cast<uint64_t>(100 * usual.share)})
        operands.push_back(
            ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), number)));
  return operands.size() > 1 ? MDNode::get(context, operands) : nullptr;
}

void copyLoopsForUsualTrips(Function &function, FunctionAnalysisManager &analyses,
                            double instructionPrice) {
  LoopInfo &loops = analyses.getResult<LoopAnalysis>(function);
  DominatorTree &tree = analyses.getResult<DominatorTreeAnalysis>(function);
  SmallVector<std::pair<Loop *, SmallVector<UsualTrips>>> plans;
  for (Loop *loop : loops.getLoopsInPreorder()) {
    SmallVector<UsualTrips> usual = takeUsualTrips(*loop);
    // An unrolled copy is no loop, so its selects would not get their branches back.
    if (usual.empty() || !mayUnroll(*loop, tree) ||
        any_of(loop->blocks(),
               [](const BasicBlock *block) { return any_of(*block, shouldBeBranch); }))
      continue;
    const LoopWeight weight(*loop, analyses.getResult<BlockFrequencyAnalysis>(function));
    erase_if(usual, [&](const UsualTrips &each) {
      return !weight.paysToUnroll(each.trips > MaxUnrolledTrips ? VectorisedCopies : each.trips,
                                  instructionPrice / each.share);
    });
    if (!usual.empty())
      plans.emplace_back(loop, std::move(usual));
  }
  for (const auto &[loop, usual] : plans)
    copyLoop(*loop, usual, loops, tree, analyses.getResult<ScalarEvolutionAnalysis>(function));
  if (!plans.empty())
    analyses.invalidate(function, PreservedAnalyses::none());
}

} // namespace instr
