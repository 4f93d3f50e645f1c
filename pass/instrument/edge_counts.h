// Derives the counts of a source function's edges and blocks from the probes of its sites, and adds
// probes only for the counts that cannot be derived.
#ifndef INSTR_INSTRUMENT_EDGE_COUNTS_H
#define INSTR_INSTRUMENT_EDGE_COUNTS_H

#include "instrument/probe_builder.h"

#include <llvm/ADT/BitVector.h>

namespace instr {

// Blocks are identified by their indices in FunctionSites::blocks.
class EdgeCounts {
public:
  using Leaves = llvm::DenseMap<SiteId, Outcomes>;

  // Construct this before any edge is split.
  explicit EdgeCounts(ProbeBuilder &prober);

  uint32_t numberOf(const llvm::Instruction *instruction) const;
  Term edge(uint32_t block, unsigned successor);

  // These record the counts that follow from the sites' probes.
  void setEdge(uint32_t block, unsigned successor, Term count);
  void setEdges(const llvm::Instruction *branch, Outcomes outcomes);
  void markKnown(uint32_t block) { edgeKnown[block] = true; }
  void setBlockEnd(uint32_t block, Term count) { blockEnds[block] = count; }
  void setCallExit(const llvm::Instruction *call, Term count) { callExits[call] = count; }
  void noteSplit(const llvm::BasicBlock *block, const llvm::BasicBlock *rest) {
    movedBlocks[rest] = sites.blockNumbers.at(block);
  }

  // Counts the remaining edges. `leaves` has the outcomes of the conditions that occur only once in
  // the function.
  void countRest(const Leaves &leaves);

  // How often an instruction is reached, if that is known. Valid after countRest.
  std::optional<Term> before(const llvm::Instruction *instruction);
  void countBlocks();

private:
  void countBranch(uint32_t id, const Leaves &leaves);
  void countOtherEdges(uint32_t id);
  const llvm::Instruction *lastStop(const llvm::Instruction *end,
                                    const llvm::Instruction *start = nullptr) const;
  Term blockEnd(uint32_t id);
  Term blockStart(uint32_t id);

  ProbeBuilder &prober;
  const FunctionSites &sites;
  RecordBuilder &records;
  CounterExpressions &sums;
  std::vector<llvm::BasicBlock *> order; // Reverse post-order.
  llvm::DenseMap<const llvm::Instruction *, Term> callExits;
  llvm::DenseMap<const llvm::BasicBlock *, uint32_t> movedBlocks;

  // By block number.
  std::vector<llvm::Instruction *> terminators;
  std::vector<llvm::SmallVector<std::pair<uint32_t, uint32_t>, 2>> incoming;
  std::vector<Term> blockEnds; // The count of a probe in the block, or 0 if it has none.
  llvm::BitVector edgeKnown;
};

} // namespace instr
#endif
