// Recognises a scan: a loop whose most likely path, the usual path, only tests an element of an
// array and advances. The elements are integers of 1, 2 or 4 bytes.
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
    int64_t step;
  };

  // Looks through the phis after the header, to the value that arrives along the usual path.
  llvm::Value *resolve(llvm::Value *value) const;

  uint64_t elementSize() const { return loads[0]->getType()->getIntegerBitWidth() / 8; }

  llvm::Loop *loop = nullptr;
  llvm::SmallVector<llvm::BasicBlock *, 4> path; // The usual path, from the header to a latch.
  double length = 0;                             // How often it is taken in a row, on average.

  // The header's phis: those that move by a constant, and those that hold the previous iteration's
  // byte.
  llvm::SmallVector<std::pair<llvm::PHINode *, int64_t>, 2> steps;
  llvm::SmallVector<llvm::PHINode *, 1> carried;

  llvm::SmallVector<Bound, 2> bounds;
  // A search has one load. A comparison has two bytes, goes on while they are equal, and has no
  // stops.
  llvm::SmallVector<llvm::LoadInst *, 2> loads;
  std::bitset<256> stops;                     // The byte values that leave the usual path.
  llvm::SmallVector<llvm::Value *, 1> sought; // Stops that are known only at run time.
  // Other tests of the element, each with its outcome on the usual path. They are made of casts,
  // simple arithmetic and loop invariants.
  llvm::SmallVector<std::pair<llvm::ICmpInst *, bool>, 2> tests;
};

std::optional<Scan> findScan(llvm::Loop &loop, const llvm::BranchProbabilityInfo &probabilities);

} // namespace instr
#endif
