// Lists the sites of a function: the places in it that have counts of their own. Training and
// optimising builds both use this, on the IR as Clang emitted it, so they find the same sites at
// every -O level.
#ifndef INSTR_SITES_H
#define INSTR_SITES_H

#include "markers.h"
#include "unit.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace instr {

struct Site {
  uint64_t fingerprint = 0;
  fb_position position{};
};

// A branch or a short circuit. A default argument can put several copies in one function.
struct LogicSite : Site {
  SiteId source = NoSite;
};

struct LoopSite : Site {
  SiteId source = NoSite;
  llvm::SmallVector<llvm::Instruction *, 1> arrivals;
  llvm::SmallVector<llvm::Instruction *, 1> trips;
  llvm::SmallVector<llvm::BranchInst *, 1> tests; // Successor 1 leaves the loop.
  // These two are filled in only for innermost loops. An exit is a terminator and a successor
  // index.
  llvm::SmallVector<std::pair<llvm::Instruction *, unsigned>, 2> exits;
  llvm::SmallVector<llvm::Instruction *, 1> latches;
};

struct SwitchSite : Site {
  llvm::SwitchInst *instruction = nullptr;
  bool isUnsigned = false;
  llvm::SmallVector<llvm::BranchInst *, 0> ranges; // Tests of wide case ranges, after the cases.
};

// Clang routes all computed gotos of a function through one indirectbr.
struct GotoSite : Site {
  llvm::BasicBlock *block = nullptr;
};

struct GotoTarget {
  uint32_t successor; // The first index at which the indirectbr lists this label.
  uint32_t line;
};

struct CallSite : Site {
  llvm::CallBase *call = nullptr;
  const char *callee = "";
};

struct ValueSite : Site {
  llvm::Use *operand = nullptr;
  const char *kind = "";
  bool isUnsigned = false;
};

// An operand of `&&` or `||`, or a whole condition that has neither.
struct ConditionSite : Site {
  const Marker *marker = nullptr;
  bool steersLoads = false; // It decides the address of the next load; see load_chains.h.
};

struct SampleSite : Site {
  enum Fact : uint8_t {
    ArgumentValue,
    FirstBytes, // Of a call that compares strings.
    Wholeness,  // Of the operands of a floating-point remainder.
    Direction,  // Of a step along a linked structure.
    Repeats,    // Whether an integer division has the same divisor as before.
  };

  Fact fact = ArgumentValue;
  llvm::Value *subject = nullptr;
  const char *kind = "";
};

// A load or store in a loop, through a pointer.
struct AccessSite : Site {
  llvm::Instruction *access = nullptr;
};

struct BlockSite : Site {
  llvm::BasicBlock *block = nullptr;
  llvm::SmallVector<uint32_t, 2> successors;
  const Marker *decider = nullptr; // The source condition that its terminator tests directly.
};

class FunctionSites {
public:
  FunctionSites(llvm::Function &function, Unit &unit);
  // For the second round: lists only the blocks, of a function that has already been optimised.
  struct Late {};
  FunctionSites(llvm::Function &function, Unit &unit, Late);
  // The same sites, in the same order, in a clone of the function.
  FunctionSites(const FunctionSites &original, llvm::Function &clone,
                const llvm::ValueToValueMapTy &clones);

  // Lists the sites afresh, after their fingerprints in SourceSites have been changed.
  void enumerateAgain();

  // The source sites whose fingerprints the function's records are made from.
  llvm::SmallSetVector<SiteId, 16> sourceSites() const;

  const SourceSites &source() const { return unit.source(); }
  const SourceSite &sourceOf(const Marker &marker) const { return source()[marker.site]; }

  llvm::Function &function;
  const Markers markers;
  fb_identity identity{};
  uint64_t graphShape = 0; // A hash of the control-flow graph and the blocks' fingerprints.

  std::vector<LogicSite> branches;
  std::vector<LogicSite> circuits;
  std::vector<LoopSite> loops;
  std::vector<SwitchSite> switches;
  std::vector<GotoSite> gotos;
  std::vector<GotoTarget> gotoTargets;
  llvm::IndirectBrInst *dispatch = nullptr;
  std::vector<CallSite> calls;
  std::vector<CallSite> icalls; // Also among `calls`.
  std::vector<ValueSite> values;
  std::vector<ConditionSite> conditions;
  std::vector<SampleSite> samples;
  std::vector<AccessSite> accesses;

  // In layout order. If the function has landing pads, a last entry without a block stands for the
  // unwinder: calls that did not return go to it, and the pads are reached from it.
  std::vector<BlockSite> blocks;
  llvm::DenseMap<const llvm::BasicBlock *, uint32_t> blockNumbers;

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

  Unit &unit;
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
const char *linkageNameOf(const llvm::GlobalValue &function, Unit &unit);

// The file and line of a function's definition.
fb_position definitionOf(const llvm::Function &function, Unit &unit);

// The path of the file that is being compiled.
const char *mainSourceOf(const llvm::Module &module, Unit &unit);

} // namespace instr
#endif
