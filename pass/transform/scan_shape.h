// Recognises a scan: a loop whose most likely path, the usual path, only tests a byte and advances.
#ifndef INSTR_TRANSFORM_SCAN_SHAPE_H
#define INSTR_TRANSFORM_SCAN_SHAPE_H

#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>

#include <bitset>

namespace instr {

struct Scan {
  // The usual path is taken only while `moving` has not reached `limit`.
  struct Bound {
    llvm::CmpInst::Predicate predicate; // ne, or a strict order.
    llvm::Value *moving;
    llvm::Value *limit;
    int64_t step; // 1 or -1.
  };

  // Looks through the phis after the header, to the value that arrives along the usual path.
  llvm::Value *resolve(llvm::Value *value) const;

  llvm::Loop *loop = nullptr;
  llvm::SmallVector<llvm::BasicBlock *, 4> path; // The usual path, from the header to a latch.
  double length = 0;                             // How often it is taken in a row, on average.

  // The header's phis: those that move by a constant, and those that hold the previous iteration's
  // byte.
  llvm::SmallVector<std::pair<llvm::PHINode *, int64_t>, 2> steps;
  llvm::SmallVector<llvm::PHINode *, 1> carried;

  llvm::SmallVector<Bound, 2> bounds;
  // A search has one load. A comparison has two, goes on while they are equal, and has no stops.
  llvm::SmallVector<llvm::LoadInst *, 2> bytes;
  std::bitset<256> stops;                     // The byte values that leave the usual path.
  llvm::SmallVector<llvm::Value *, 1> sought; // Stops that are known only at run time.
};

std::optional<Scan> findScan(llvm::Loop &loop, const llvm::BranchProbabilityInfo &probabilities);

} // namespace instr
#endif
