// Made-up counts must not be much higher than they need to be. LLVM would inline hot functions into
// the loop, take its count off theirs, and so find them cold.
#include "annotate/missed_loops.h"

#include "annotate/weights.h"
#include "support/remark.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>

using namespace llvm;

namespace instr {
namespace {

// Enough for LLVM to vectorise the loop.
constexpr double FewestMadeUpTrips = 32;
constexpr double MostMadeUpTrips = UINT32_MAX / 4;
// Each unweighted branch before an exit halves the chance of reaching it. Beyond this many, they
// get these odds of going on towards it.
constexpr size_t MaxBranchesBeforeExit = 3;
constexpr uint64_t OddsTowardsExit = 15;

void weighSuccessors(BasicBlock &block, function_ref<uint64_t(const BasicBlock *)> weightOf) {
  if (isa<BranchInst, SwitchInst>(block.getTerminator()) && !block.getUniqueSuccessor())
    setCounts(*block.getTerminator(), to_vector(map_range(successors(&block), weightOf)));
}

void weighExits(const Loop &loop, double trips) {
  for (BasicBlock *block : loop.blocks())
    if (loop.isLoopExiting(block))
      weighSuccessors(*block, [&](const BasicBlock *next) {
        return loop.contains(next) ? static_cast<uint64_t>(trips) : 1;
      });
}

// The blocks of the shortest way from the header to an exit, last first.
SmallVector<BasicBlock *> wayToExit(const Loop &loop) {
  MapVector<BasicBlock *, BasicBlock *> cameFrom;
  cameFrom[loop.getHeader()] = nullptr;
  SmallVector<BasicBlock *> way;
  for (size_t next = 0; next < cameFrom.size() && way.empty(); next++) {
    BasicBlock *block = cameFrom.begin()[static_cast<ptrdiff_t>(next)].first;
    if (loop.isLoopExiting(block))
      for (; block; block = cameFrom.lookup(block))
        way.push_back(block);
    else
      for (BasicBlock *successor : successors(block))
        cameFrom.insert({successor, block});
  }
  return way;
}

void setTrips(const Loop &loop, double trips) {
  weighExits(loop, trips);
  const SmallVector<BasicBlock *> way = wayToExit(loop);
  if (way.size() > MaxBranchesBeforeExit + 1)
    for (size_t step = 1; step < way.size(); step++)
      weighSuccessors(*way[step], [&](const BasicBlock *next) {
        return next == way[step - 1] ? OddsTowardsExit * (succ_size(way[step]) - 1) : 1;
      });
}

} // namespace

void weighMissedLoops(ArrayRef<const Loop *> missed, const LoopInfo &loops, uint64_t wanted,
                      function_ref<bool(const Loop &)> wasEntered) {
  SmallPtrSet<const Loop *, 8> outer;
  for (const Loop *loop : missed)
    while ((loop = loop->getParentLoop()) && !wasEntered(*loop) && outer.insert(loop).second)
      setTrips(*loop, 1);
  for (const Loop *loop : missed)
    setTrips(*loop, FewestMadeUpTrips);

  const Function &function = *missed.front()->getHeader()->getParent();
  const BranchProbabilityInfo odds(function, loops);
  const BlockFrequencyInfo frequencies(function, odds, loops);
  for (const Loop *loop : missed) {
    const double count = static_cast<double>(function.getEntryCount()->getCount()) *
                         share(frequencies.getBlockFreq(loop->getHeader()).getFrequency(),
                               frequencies.getEntryFreq().getFrequency());
    if (count < static_cast<double>(wanted))
      weighExits(*loop, std::min(FewestMadeUpTrips * static_cast<double>(wanted) / count,
                                 MostMadeUpTrips));
  }
}

} // namespace instr
