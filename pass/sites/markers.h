// Finds in the IR the markers that support/source_sites.h describes.
#ifndef INSTR_SITES_MARKERS_H
#define INSTR_SITES_MARKERS_H

#include "support/source_sites.h"

#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace instr {

struct Marker {
  SiteId site;
  MarkerRole role;
  // The one instruction that keeps the marker's place in the IR. For a value marker it is
  // `xor value, 0`, and for the others it is a `freeze` that nothing uses.
  llvm::Instruction *anchor;

  llvm::Value *value() const { return anchor->getOperand(0); }

  // The branch that tests the value itself, if there is one.
  llvm::BranchInst *branch() const;

  // Puts !unpredictable on whatever tests the value, so that LLVM prefers a select to a branch.
  void setUnpredictable() const;
};

// A function's markers in layout order, each cut down to its anchor. Destroying this removes the
// anchors, which leaves the function as Clang would have emitted it.
class Markers {
public:
  Markers(llvm::Function &function, const SourceSites &source);
  // The markers of a clone. `clones` maps the original function's values to the clone's.
  Markers(const Markers &original, const llvm::ValueToValueMapTy &clones);
  Markers(const Markers &) = delete;
  Markers &operator=(const Markers &) = delete;
  ~Markers();

  auto begin() const { return markers.begin(); }
  auto end() const { return markers.end(); }

  // The marker whose anchor is `value`, looking through llvm.expect. Null if there is none.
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
