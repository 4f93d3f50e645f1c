#include "instrument/edge_counts.h"

#include "support/edge_insertion.h"
#include "support/may_not_return.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

using namespace llvm;

namespace instr {

EdgeCounts::EdgeCounts(ProbeBuilder &prober)
    : prober(prober), sites(prober.sites), records(prober.records), sums(prober.sums),
      blockEnds(sites.blocks.size()), edgeKnown(sites.blocks.size()) {
  append_range(order, ReversePostOrderTraversal<Function *>(&sites.function));
  for (const BlockSite &site : sites.blocks)
    terminators.push_back(site.block ? site.block->getTerminator() : nullptr);
}

uint32_t EdgeCounts::numberOf(const Instruction *instruction) const {
  const auto moved = movedBlocks.find(instruction->getParent());
  return moved != movedBlocks.end() ? moved->second
                                    : sites.blockNumbers.at(instruction->getParent());
}

void EdgeCounts::setEdge(uint32_t block, unsigned successor, Term count) {
  records.at(FB_BLOCK, block).entries[successor].count = count;
  edgeKnown[block] = true;
}

Term EdgeCounts::edge(uint32_t block, unsigned successor) {
  return static_cast<Term>(records.at(FB_BLOCK, block).entries[successor].count);
}

void EdgeCounts::setEdges(const Instruction *branch, Outcomes outcomes) {
  setEdge(numberOf(branch), 0, outcomes.whenTrue);
  setEdge(numberOf(branch), 1, outcomes.whenFalse);
}

void EdgeCounts::countRest(const Leaves &leaves) {
  incoming.resize(sites.blocks.size());
  for (const auto &[id, site] : enumerate(sites.blocks)) {
    for (const auto &[successor, next] : enumerate(site.successors))
      incoming[next].emplace_back(id, successor);
    if (!edgeKnown[id] && site.successors.size() == 2 &&
        isa_and_present<BranchInst>(terminators[id]))
      countBranch(id, leaves);
  }
  prober.layout.first[INSTR_PROBE_FLOW] = sums.inputCount();

  if (!sites.blocks.back().block)
    for (const auto &[successor, pad] : enumerate(sites.blocks.back().successors))
      setEdge(sites.blocks.size() - 1, successor,
              prober.insertFlow(&*sites.blocks[pad].block->getFirstInsertionPt()));
  // The edges out of unreachable blocks have the count 0.
  BitVector reachable(sites.blocks.size());
  for (const BasicBlock *block : order)
    reachable.set(sites.blockNumbers.at(block));
  edgeKnown |= reachable.flip();
  for (const BasicBlock *block : order)
    if (const uint32_t id = sites.blockNumbers.at(block); !edgeKnown[id])
      countOtherEdges(id);
}

// A branch on a source condition reuses that condition's slots, unless a call that may not return,
// such as a destructor's, comes between the two.
void EdgeCounts::countBranch(uint32_t id, const Leaves &leaves) {
  auto *branch = cast<BranchInst>(terminators[id]);
  const Marker *decider = sites.blocks[id].decider;
  Outcomes outcomes;
  if (decider && leaves.contains(decider->site) &&
      decider->anchor->getParent() == branch->getParent() && !lastStop(branch, decider->anchor)) {
    outcomes = leaves.at(decider->site);
  } else {
    const Probe probe = prober.newBranchProbe();
    prober.insert(probe, branch, branch->getCondition());
    outcomes = prober.outcomesOf(probe);
  }
  setEdge(id, 0, outcomes.whenTrue);
  setEdge(id, 1, outcomes.whenFalse);
}

void EdgeCounts::countOtherEdges(uint32_t id) {
  Instruction *terminator = terminators[id];
  if (isa<BranchInst>(terminator)) {
    setEdge(id, 0, blockEnd(id));
  } else if (isa<InvokeInst>(terminator)) {
    const Term reached = blockEnd(id);
    setEdge(id, 0, prober.insertFlow(positionOnEdge(*terminator, 0)));
    setEdge(id, 1, sums.sum({reached, -edge(id, 0)}));
  } else {
    for (unsigned i = 0; i < terminator->getNumSuccessors(); i++)
      setEdge(id, i, prober.insertFlow(positionOnEdge(*terminator, i)));
  }
}

// The last instruction before `end`, and after `start` if given, that control may not get past.
const Instruction *EdgeCounts::lastStop(const Instruction *end, const Instruction *start) const {
  for (const Instruction *at = end->getPrevNode(); at != start; at = at->getPrevNode())
    if (callExits.contains(at) || mayStop(*at))
      return at;
  return nullptr;
}

// How often a block's terminator was reached.
Term EdgeCounts::blockEnd(uint32_t id) {
  if (const Instruction *stop = lastStop(terminators[id]))
    return callExits.contains(stop) ? callExits[stop] : prober.insertFlow(terminators[id]);
  if (blockEnds[id])
    return blockEnds[id];
  if (all_of(incoming[id], [&](const auto &from) { return edgeKnown[from.first]; }))
    return blockStart(id);
  return prober.insertFlow(terminators[id]);
}

Term EdgeCounts::blockStart(uint32_t id) {
  auto &counts = records.at(FB_BLOCK, id).counts;
  if (counts.empty()) {
    SmallVector<Term> ways{id == 0 ? sums.input(prober.layout.first[INSTR_PROBE_INVOKE]) : 0};
    for (const auto &[from, successor] : incoming[id])
      ways.push_back(edge(from, successor));
    counts = {sums.sum(ways)};
  }
  return counts[0];
}

std::optional<Term> EdgeCounts::before(const Instruction *instruction) {
  const Instruction *stop = lastStop(instruction);
  if (!stop)
    return blockStart(numberOf(instruction));
  return callExits.contains(stop) ? std::optional(callExits[stop]) : std::nullopt;
}

void EdgeCounts::countBlocks() {
  for (uint32_t id = 0; id < sites.blocks.size(); id++)
    blockStart(id);
}

} // namespace instr
