// Finds in the IR the markers that source_sites.h describes.
#ifndef INSTR_MARKERS_H
#define INSTR_MARKERS_H

#include "source_sites.h"

#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace instr {

struct Marker {
  SiteId site;
  MarkerRole role;
  // Holds the place. For a value it is `xor value, 0`; otherwise it has no users.
  llvm::Instruction *anchor;

  llvm::Value *value() const { return anchor->getOperand(0); }

  // The branch that tests the value itself, if there is one.
  llvm::BranchInst *branch() const;

  // Asks that whatever tests the value should not be a branch.
  void setUnpredictable() const;
};

// A function's markers in layout order, each cut down to its anchor. Destroying this removes the
// anchors, which leaves the function as Clang would have emitted it.
class Markers {
public:
  Markers(llvm::Function &function, const SourceSites &source);
  // Those of a clone of the function that `original` is of.
  Markers(const Markers &original, const llvm::ValueToValueMapTy &clones);
  Markers(const Markers &) = delete;
  Markers &operator=(const Markers &) = delete;
  ~Markers();

  auto begin() const { return markers.begin(); }
  auto end() const { return markers.end(); }

  // The marker that `value` is the result of, seen through llvm.expect; else null.
  const Marker *behind(const llvm::Value *value) const;
  bool isAnchor(const llvm::Instruction &instruction) const {
    return byAnchor.contains(&instruction);
  }

private:
  void add(const Marker &marker);

  std::vector<Marker> markers;
  llvm::DenseMap<const llvm::Value *, uint32_t> byAnchor;
};

} // namespace instr
#endif
