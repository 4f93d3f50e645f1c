// Lists the sites of a function: the places in it that have counts of their own. Training and
// optimising builds both use this, on the IR as Clang emitted it, so they find the same sites at
// every -O level.
#ifndef INSTR_SITES_SITES_H
#define INSTR_SITES_SITES_H

#include "sites/site_lists.h"
#include "support/compilation.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace instr {

class FunctionSites : public SiteLists {
public:
  FunctionSites(llvm::Function &function, Compilation &compilation);
  // For the second round: lists only the blocks, of a function that has already been optimised.
  struct Late {};
  FunctionSites(llvm::Function &function, Compilation &compilation, Late);
  // The same sites, in the same order, in a clone of the function.
  FunctionSites(const FunctionSites &original, llvm::Function &clone,
                const llvm::ValueToValueMapTy &clones);

  // Lists the sites afresh, after their fingerprints in SourceSites have been changed.
  void enumerateAgain();

  // The source sites whose fingerprints the function's records are made from.
  llvm::SmallSetVector<SiteId, 16> sourceSites() const;

  const SourceSites &source() const { return compilation.source(); }
  const SourceSite &sourceOf(const Marker &marker) const { return source()[marker.site]; }

  const Markers markers;
  fb_identity identity{};
  uint64_t graphShape = 0; // A hash of the control-flow graph and the blocks' fingerprints.

private:
  void enumerate();
  void addMarked(const Marker &marker);
  void addLogic(SiteId id, const char *file);
  void addLoopPart(const Marker &marker);
  void addSwitch(const Marker &marker);
  void addGotos(llvm::IndirectBrInst &branch);
  void addCall(llvm::CallBase &call);
  void addValue(llvm::Instruction &instruction);
  void addBlocks();
  uint64_t fingerprintOf(const BlockSite &site) const;
  void identify();
  Site siteOf(SiteId id, const char *file) const;
  const char *fileOf(const Marker &marker) const;

  Compilation &compilation;
  llvm::DenseMap<SiteId, uint32_t> known;
};

// Whether a block with this fingerprint ends in a branch on a source condition, rather than in one
// that Clang added, say for a cleanup.
inline bool isSourceBranch(uint64_t fingerprint) {
  return fingerprint & 1;
}

// A case's value as fb_entry holds it.
inline int64_t caseValue(const llvm::APInt &value, bool isUnsigned) {
  return (isUnsigned ? value.zextOrTrunc(64) : value.sextOrTrunc(64)).getSExtValue();
}

// Whether `function` gets probes and feedback.
bool isProfiled(const llvm::Function &function);

// The name under which feedback knows a function.
const char *linkageNameOf(const llvm::GlobalValue &function, Compilation &compilation);

// The file and line of a function's definition.
fb_position definitionOf(const llvm::Function &function, Compilation &compilation);

// The path of the file that is being compiled.
const char *mainSourceOf(const llvm::Module &module, Compilation &compilation);

} // namespace instr
#endif
