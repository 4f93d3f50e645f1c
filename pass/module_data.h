// A module's words, and the table that says what they mean.
#ifndef INSTR_MODULE_DATA_H
#define INSTR_MODULE_DATA_H

#include "training.h"

#include <map>

namespace instr {

// One function of the optimised program.
class Body {
public:
  // With an `owner`, the word before the counters is the stamp of that function's first run.
  Body(const Training &training, uint32_t firstFree, std::optional<uint32_t> owner);

  // `inlinedAt` says which copy of the source function is meant, and may be null.
  void feedSlot(uint32_t function, const llvm::DILocation *inlinedAt, uint32_t slot, Term count);
  void feedTable(uint32_t function, const llvm::DILocation *inlinedAt, fb_kind kind, uint32_t site,
                 uint32_t table);
  void feedConstant(uint32_t function, const llvm::DILocation *inlinedAt, fb_kind kind,
                    uint32_t site, fb_entry constant, Term count);

  fb_body finish() const;

  const bool hasStamp;
  const uint32_t firstCounter;
  Sums sums; // Its inputs are the counters.

private:
  struct Copy {
    std::vector<fb_slot_feed> slots;
    std::vector<fb_record_feed> records;
  };
  Copy &copyOf(uint32_t function, const llvm::DILocation *inlinedAt);

  const Training &training;
  llvm::MapVector<std::pair<uint32_t, const llvm::DILocation *>, Copy> copies;
};

class ModuleData {
public:
  ModuleData(llvm::Module &module, const Training &training);

  const Unit &unit() const { return *training.unit; }

  Body newBody(std::optional<uint32_t> owner = std::nullopt) const {
    return {training, counterCount, owner};
  }
  void add(const Body &body);

  // Each returns the index of the first of `count` new tables.
  uint32_t newValueTables(uint32_t count) {
    return std::exchange(valueTables, valueTables + count);
  }
  uint32_t newTargetTables(uint32_t count) {
    return std::exchange(targetTables, targetTables + count);
  }

  // A table for one more copy of a value or icall site, which `body` is made to feed from.
  uint32_t tableForCopy(Body &body, const Probe &probe, const llvm::DILocation *inlinedAt);

  // Unbiased addresses.
  llvm::Constant *counter(uint32_t index) const;
  llvm::Constant *valueTable(uint32_t index) const;
  llvm::Constant *targetTable(uint32_t index) const;
  llvm::Constant *hintsFor(llvm::Constant *table);

  // Defines the words, the module table and the instr_module.
  void finish();

private:
  llvm::Constant *defineWords();
  fb_source_function describe(const SourceFunction &function) const;

  llvm::Module &module;
  const Training &training;
  std::vector<fb_body> bodies;
  uint32_t counterCount = 0;
  uint32_t valueTables = 0;
  uint32_t targetTables = 0;
  struct SiteTables {
    uint32_t count = 0;
    uint32_t last = 0;
  };
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, SiteTables> siteTables; // By function and slot.
  llvm::DenseMap<llvm::Constant *, uint32_t> hintNumbers;               // By table.
  // Stand-ins for the parts of the words, whose sizes are known only at the end.
  llvm::GlobalVariable *counterPart;
  llvm::GlobalVariable *hintPart;
  llvm::GlobalVariable *valuePart;
  llvm::GlobalVariable *targetPart;
};

// A private variable of ours.
llvm::GlobalVariable *definePrivate(llvm::Module &module, llvm::Constant *value, bool isConstant,
                                    const llvm::Twine &name);

} // namespace instr
#endif
