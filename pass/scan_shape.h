// Recognises a loop whose usual trip only looks at a byte and moves on.
#ifndef INSTR_SCAN_SHAPE_H
#define INSTR_SCAN_SHAPE_H

#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>

#include <bitset>

namespace instr {

struct Scan {
  // The usual trip is made while `moving` has not reached `limit`.
  struct Bound {
    llvm::CmpInst::Predicate predicate; // ne, or a strict order.
    llvm::Value *moving;
    llvm::Value *limit;
    int64_t step; // 1 or -1.
  };

  // A phi further along the usual trip stands for what it receives on that trip.
  llvm::Value *resolve(llvm::Value *value) const;

  llvm::Loop *loop = nullptr;
  llvm::SmallVector<llvm::BasicBlock *, 4> path; // The usual trip, from the header to a latch.
  double length = 0;                             // Of a run of such trips, on average.

  // The header's phis: those that move by a constant, and those that hold the last trip's byte.
  llvm::SmallVector<std::pair<llvm::PHINode *, int64_t>, 2> steps;
  llvm::SmallVector<llvm::PHINode *, 1> carried;

  llvm::SmallVector<Bound, 2> bounds;
  // With two, the run lasts while they are equal, and nothing below applies.
  llvm::SmallVector<llvm::LoadInst *, 2> bytes;
  std::bitset<256> stops;
  llvm::SmallVector<llvm::Value *, 1> sought; // Stops that are known only at run time.
};

std::optional<Scan> findScan(llvm::Loop &loop, const llvm::BranchProbabilityInfo &probabilities);

} // namespace instr
#endif
