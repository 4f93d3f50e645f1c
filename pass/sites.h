// The one enumeration of a function's sites, which training and optimising builds both use.
// It runs on the IR as Clang emitted it, so it describes the source at every -O level.
#ifndef INSTR_SITES_H
#define INSTR_SITES_H

#include "markers.h"
#include "unit.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/MapVector.h>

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
  // These two are empty unless it is an innermost loop. An exit is a terminator and its successor.
  llvm::SmallVector<std::pair<llvm::Instruction *, unsigned>, 2> exits;
  llvm::SmallVector<llvm::Instruction *, 1> latches;
};

struct SwitchSite : Site {
  llvm::SwitchInst *instruction = nullptr;
  bool isUnsigned = false;
  llvm::SmallVector<llvm::BranchInst *, 0> ranges; // Tried in turn once no case has matched.
};

// Clang routes all computed gotos of a function through one indirectbr.
struct GotoSite : Site {
  llvm::BasicBlock *block = nullptr;
};

struct GotoTarget {
  uint32_t successor; // Of the indirectbr; the first, if it lists the label twice.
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

// A leaf of a condition.
struct ConditionSite : Site {
  const Marker *marker = nullptr;
  bool steersLoads = false; // As load_chains.h has it.
};

struct SampleSite : Site {
  enum Fact : uint8_t {
    ArgumentValue,
    FirstBytes,   // Of a call that compares strings.
    Wholeness,    // Of the operands of a floating-point remainder.
    Direction,    // Of a step along a linked structure.
    LeftOperand,  // Of a floating-point product.
    RightOperand, // Of that or a quotient.
  };

  Fact fact = ArgumentValue;
  llvm::Value *subject = nullptr;
  const char *kind = "";

  llvm::Use &operand() const {
    return llvm::cast<llvm::Instruction>(subject)->getOperandUse(fact == RightOperand);
  }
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
  // The blocks alone, of code that has been optimised.
  struct Late {};
  FunctionSites(llvm::Function &function, Unit &unit, Late);
  // The same sites, in the same order, in a clone of the function.
  FunctionSites(const FunctionSites &original, llvm::Function &clone,
                const llvm::ValueToValueMapTy &clones);

  const SourceSites &source() const { return unit.source(); }
  const SourceSite &sourceOf(const Marker &marker) const { return source()[marker.site]; }

  llvm::Function &function;
  const Markers markers;
  fb_identity identity{};
  uint64_t graphShape = 0; // Equal when blocks, edges and what decides among them are equal.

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

// Whether a block with this fingerprint ends in a branch that the source has, rather than in one of
// Clang's own making.
inline bool isSourceBranch(uint64_t fingerprint) {
  return fingerprint & 1;
}

// A case's value as fb_entry holds it.
inline int64_t caseValue(const llvm::APInt &value, bool isUnsigned) {
  return (isUnsigned ? value.zextOrTrunc(64) : value.sextOrTrunc(64)).getSExtValue();
}

// Whether `function` gets probes and feedback.
bool isProfiled(const llvm::Function &function);

// The path of the file that is being compiled.
const char *mainSourceOf(const llvm::Module &module, Unit &unit);

} // namespace instr
#endif
