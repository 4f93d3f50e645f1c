// The kinds of site. A site is a place in the source that has a record in the feedback.
#ifndef INSTR_SITES_SITE_LISTS_H
#define INSTR_SITES_SITE_LISTS_H

#include "sites/markers.h"

#include <instr/feedback.h>
#include <llvm/ADT/DenseMap.h>

#include <vector>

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
  const char *name;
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
  bool steersLoads = false; // It decides the address of the next load; see sites/load_chains.h.
};

struct SampleSite : Site {
  enum Fact : uint8_t {
    ArgumentValue,
    FirstBytes, // Of a call that compares strings.
    Wholeness,  // Of the operands of a floating-point remainder.
    Direction,  // Of a step along a linked structure.
    Repeats,    // Whether an integer division has the same divisor as before.
    UnitStep,   // Whether a cursor moves by 1.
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

// All the sites of one function.
struct SiteLists {
  explicit SiteLists(llvm::Function &function) : function(function) {}

  llvm::Function &function;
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
};

} // namespace instr
#endif
