#include "annotate/unseen_exits.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <cmath>

using namespace llvm;

namespace instr {
namespace {

// The blocks from which the function's end can be reached, each after the next block on its way.
class WaysOut {
public:
  struct Step {
    uint32_t block;
    uint32_t edge; // Its index among the block's successors.
  };

  WaysOut(const FunctionSites &sites, const Match &match)
      : match(match), incoming(sites.blocks.size()), reached(sites.blocks.size()) {
    for (const auto &[block, site] : enumerate(sites.blocks))
      for (const auto &[edge, next] : enumerate(site.successors))
        if (site.block)
          incoming[next].push_back({static_cast<uint32_t>(block), static_cast<uint32_t>(edge)});
    // A way that training took is preferred, since the other would come to look as if it had run.
    for (const bool onlyTaken : {true, false}) {
      for (const auto &[block, site] : enumerate(sites.blocks))
        if (site.block && site.successors.empty() && (!onlyTaken || match.blocks[block] > 0)) {
          reached.set(block);
          reachFrom(block, onlyTaken);
        }
      for (size_t i = 0; i < steps.size(); i++)
        reachFrom(steps[i].block, onlyTaken);
    }
  }

  bool hasWayOut(uint32_t block) const { return reached[block]; }
  ArrayRef<Step> stepsInto(uint32_t block) const { return incoming[block]; }

  std::vector<Step> steps;

private:
  void reachFrom(uint32_t block, bool onlyTaken) {
    for (const Step step : incoming[block]) {
      const ArrayRef<uint64_t> edges = match.edges[step.block];
      if (reached[step.block] || (onlyTaken && (edges.empty() || edges[step.edge] == 0)))
        continue;
      reached.set(step.block);
      steps.push_back(step);
    }
  }

  const Match &match;
  std::vector<SmallVector<Step, 2>> incoming;
  BitVector reached;
};

// For each block in a loop, how often it was entered but not left. It is empty if that never
// happened.
std::vector<uint64_t> lostFlow(const FunctionSites &sites, const Match &match) {
  std::vector<uint64_t> lost;
  std::optional<CycleInfo> cycles;
  for (const auto &[block, site, count, edges] :
       enumerate(sites.blocks, match.blocks, match.edges)) {
    if (!site.block || edges.empty() || count <= sumOf(edges))
      continue;
    if (!cycles)
      cycles.emplace().compute(sites.function);
    if (cycles->getCycle(site.block)) {
      lost.resize(sites.blocks.size());
      lost[block] = count - sumOf(edges);
    }
  }
  return lost;
}

// The back end gives each handler of a computed goto a jump of its own.
bool mayBeIrreducible(Function &function) {
  const ReversePostOrderTraversal<const Function *> order(&function);
  return any_of(function, [](const BasicBlock &block) { return block.hasAddressTaken(); }) ||
         containsIrreducibleCFG<const BasicBlock *>(order, LoopInfo(DominatorTree(function)));
}

// In an irreducible function, LLVM gives no count to a block that cannot reach an exit, unless no
// exit is ever taken. So the ways past an endless loop must seem not to have run.
void closeWaysOut(const FunctionSites &sites, Match &match, const WaysOut &ways) {
  SetVector<uint32_t> leadIn;
  for (const auto &[block, count] : enumerate(match.blocks))
    if (count > 0 && !ways.hasWayOut(block))
      leadIn.insert(block);
  for (size_t next = 0; next < leadIn.size(); next++)
    for (const WaysOut::Step step : ways.stepsInto(leadIn[next]))
      if (match.blocks[step.block] > 0)
        leadIn.insert(step.block);
  for (const uint32_t block : leadIn)
    for (auto [count, next] : zip(match.edges[block], sites.blocks[block].successors))
      count = leadIn.contains(next) ? count : 0;
}

} // namespace

bool routeUnseenExits(const FunctionSites &sites, Match &match) {
  std::vector<uint64_t> flow = lostFlow(sites, match);
  if (flow.empty())
    return false;
  const WaysOut ways(sites, match);
  for (const auto [block, edge] : reverse(ways.steps)) {
    const uint32_t next = sites.blocks[block].successors[edge];
    if (!match.edges[block].empty())
      match.edges[block][edge] = SaturatingAdd(match.edges[block][edge], flow[block]);
    if (!sites.blocks[next].successors.empty())
      flow[next] = SaturatingAdd(flow[next], flow[block]);
    flow[block] = 0;
  }
  if (sumOf(flow) == 0)
    return false;
  if (mayBeIrreducible(sites.function))
    closeWaysOut(sites, match, ways);
  return true;
}

void fitEntryCount(const FunctionSites &sites, const Match &match) {
  Function &function = sites.function;
  const LoopInfo loops{DominatorTree(function)};
  const BranchProbabilityInfo probabilities(function, loops);
  const BlockFrequencyInfo frequencies(function, probabilities, loops);
  double measured = 0;
  double derived = 0;
  for (const auto &[site, count] : zip(sites.blocks, match.blocks))
    if (site.block) {
      measured += static_cast<double>(count);
      derived += static_cast<double>(frequencies.getBlockProfileCount(site.block).value_or(0));
    }
  if (derived == 0)
    return;
  constexpr double Largest = 0x1p62;
  const double fitted = static_cast<double>(match.invocations) * measured / derived;
  function.setEntryCount(static_cast<uint64_t>(std::clamp(std::round(fitted), 1.0, Largest)));
  // An inlined copy would get its counts from the caller's, and the call is made only once. But a
  // C99 inline function may have no definition to call.
  if (measured > derived && !function.hasFnAttribute(Attribute::AlwaysInline) &&
      !function.hasAvailableExternallyLinkage())
    function.addFnAttr(Attribute::NoInline);
}

} // namespace instr
