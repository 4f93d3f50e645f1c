// Derives the counts of a source function's edges and blocks from the probes of its sites, and adds
// probes only where those leave one open.
#ifndef INSTR_EDGE_COUNTS_H
#define INSTR_EDGE_COUNTS_H

#include "prober.h"

#include <llvm/ADT/BitVector.h>

namespace instr {

// Blocks go by their numbers in the function's sites.
class EdgeCounts {
public:
  using Leaves = llvm::DenseMap<SiteId, Outcomes>;

  // Must come before any edge is split.
  explicit EdgeCounts(Prober &prober);

  uint32_t numberOf(const llvm::Instruction *instruction) const;
  Term edge(uint32_t block, unsigned successor);

  // What the sites' probes tell.
  void setEdge(uint32_t block, unsigned successor, Term count);
  void setEdges(const llvm::Instruction *branch, Outcomes outcomes);
  void markKnown(uint32_t block) { edgeKnown[block] = true; }
  void setBlockEnd(uint32_t block, Term count) { blockEnds[block] = count; }
  void setCallExit(const llvm::Instruction *call, Term count) { callExits[call] = count; }
  void noteSplit(const llvm::BasicBlock *block, const llvm::BasicBlock *rest) {
    movedBlocks[rest] = sites.blockNumbers.at(block);
  }

  // Counts the remaining edges. `leaves` has those with a single copy in the function.
  void countRest(const Leaves &leaves);

  // After that: how often an instruction is reached, if that is known.
  std::optional<Term> before(const llvm::Instruction *instruction);
  void countBlocks();

private:
  void countBranch(uint32_t id, const Leaves &leaves);
  void countOtherEdges(uint32_t id);
  const llvm::Instruction *lastStop(const llvm::Instruction *end,
                                    const llvm::Instruction *start = nullptr) const;
  Term blockEnd(uint32_t id);
  Term blockStart(uint32_t id);

  Prober &prober;
  const FunctionSites &sites;
  Records &records;
  Sums &sums;
  std::vector<llvm::BasicBlock *> order; // Reverse post-order.
  llvm::DenseMap<const llvm::Instruction *, Term> callExits;
  llvm::DenseMap<const llvm::BasicBlock *, uint32_t> movedBlocks;

  // By block number.
  std::vector<llvm::Instruction *> terminators;
  std::vector<llvm::SmallVector<std::pair<uint32_t, uint32_t>, 2>> incoming;
  std::vector<Term> blockEnds; // Where a probe in the block gives it, if nothing stops it.
  llvm::BitVector edgeKnown;
};

} // namespace instr
#endif
