#include "transform/estimated_time.h"

#include "support/remark.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ProfileSummary.h>

using namespace llvm;

namespace instr {
namespace {

constexpr double InstructionsPerCycle = 4;
// A misprediction costs about twice this, but a predictor often learns when the rarer way is taken.
constexpr double RarerWayCost = 30;
// A saving of 1% of the program's work pays for this many percent of its size.
constexpr double SizePerWork = 10;
// A program with fewer basic blocks counts as having this many, as its growth matters little.
constexpr uint32_t SmallestProgram = 4000;

using Cycles = DenseMap<const Value *, double>;

// Adds when each of the block's instructions has its result, for those that depend on `ready`.
void schedule(const BasicBlock &block, Cycles &ready, CostModel cost) {
  for (const Instruction &instruction : make_range(block.getFirstNonPHIIt(), block.end())) {
    double start = -1;
    for (const Value *operand : instruction.operand_values())
      if (const auto found = ready.find(operand); found != ready.end())
        start = std::max(start, found->second);
    if (start >= 0)
      ready[&instruction] = start + cost(instruction, TargetTransformInfo::TCK_Latency);
  }
}

// Trips overlap, except for the operations that wait for the trip before. The last trip has nothing
// to overlap with.
double timeOfLoop(const BasicBlock &block, double trips, double runs, double work, CostModel cost) {
  double cyclesPerTrip = work / InstructionsPerCycle;
  double lastTrip = 0;
  for (const PHINode &phi : block.phis()) {
    Cycles ready{{&phi, 0}};
    schedule(block, ready, cost);
    cyclesPerTrip = std::max(cyclesPerTrip, ready.lookup(phi.getIncomingValueForBlock(&block)));
    for (const double cycles : make_second_range(ready))
      lastTrip = std::max(lastTrip, cycles);
  }
  return (trips * cyclesPerTrip + runs * lastTrip) * InstructionsPerCycle;
}

} // namespace

double asShare(BranchProbability probability) {
  return share(probability.getNumerator(), BranchProbability::getDenominator());
}

SmallVector<BasicBlock *> hotBlocksInOrder(Function &function, FunctionAnalysisManager &analyses,
                                           uint64_t hotCount) {
  const auto &counts = analyses.getResult<BlockFrequencyAnalysis>(function);
  SmallVector<BasicBlock *> hot;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
    if (counts.getBlockProfileCount(block).value_or(0) >= hotCount)
      hot.push_back(block);
  return hot;
}

double targetCost(const Instruction &instruction, const TargetTransformInfo &target,
                  CostKind kind) {
  double cost = 0;
  target.getInstructionCost(&instruction, kind).map([&](auto value) {
    return cost = static_cast<double>(value), value;
  });
  return cost;
}

double mispredictionCost(const BasicBlock &block, const BlockFrequencyInfo &counts) {
  const Instruction *branch = block.getTerminator();
  if (branch->getNumSuccessors() != 2)
    return 0;
  const double first = asShare(counts.getBPI()->getEdgeProbability(&block, 0U));
  return std::min(first, 1 - first) * RarerWayCost;
}

double estimatedTime(const BasicBlock &block, const BlockFrequencyInfo &counts, CostModel cost) {
  const auto count = static_cast<double>(counts.getBlockProfileCount(&block).value_or(0));
  if (count == 0)
    return 0;
  double work = 0;
  for (const Instruction &instruction : block)
    work += cost(instruction, TargetTransformInfo::TCK_RecipThroughput);
  if (!is_contained(successors(&block), &block))
    return count * (work + mispredictionCost(block, counts));
  const double again = asShare(counts.getBPI()->getEdgeProbability(&block, &block));
  return timeOfLoop(block, count, count * (1 - again), work, cost);
}

// The profile summary gives the program's work and
// size, as executions and as a number of basic blocks.
double priceOfInstruction(const Module &module) {
  const std::unique_ptr<ProfileSummary> summary(
      ProfileSummary::getFromMD(module.getProfileSummary(/*IsCS=*/false)));
  if (!summary)
    return std::numeric_limits<double>::infinity();
  return share(summary->getTotalCount(), std::max(summary->getNumCounts(), SmallestProgram)) /
         SizePerWork;
}

bool usesVectors(const Loop &loop) {
  return any_of(loop.blocks(), [](const BasicBlock *block) {
    return any_of(*block, [](const Instruction &each) { return each.getType()->isVectorTy(); });
  });
}

} // namespace instr
