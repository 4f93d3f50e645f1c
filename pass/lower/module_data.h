// Defines a module's counters and tables (its words), and the module table that tells the reader
// what they mean.
#ifndef INSTR_LOWER_MODULE_DATA_H
#define INSTR_LOWER_MODULE_DATA_H

#include "instrument/instrumentation_state.h"

#include <map>

namespace instr {

// One function of the optimised program: its counters, and how they add up to the slots of the
// source functions that were inlined into it.
class Body {
public:
  // If `owner` is given, the word before the counters records when that source function first ran.
  Body(const InstrumentationState &training, uint32_t firstFree, std::optional<uint32_t> owner);

  // These add a count, a table or a known value to a source function's results. `inlinedAt` says
  // which inlined copy of the source function is meant, and may be null.
  void feedSlot(uint32_t function, const llvm::DILocation *inlinedAt, uint32_t slot, Term count);
  void feedTable(uint32_t function, const llvm::DILocation *inlinedAt, fb_kind kind, uint32_t site,
                 uint32_t table);
  void feedConstant(uint32_t function, const llvm::DILocation *inlinedAt, fb_kind kind,
                    uint32_t site, fb_entry constant, Term count);
  // Marks the records that depend on `slots` as estimated, if `count` turns out to be positive.
  void feedEstimate(uint32_t function, llvm::ArrayRef<uint32_t> slots, Term count);

  fb_body finish() const;

  const bool hasStamp;
  const uint32_t firstCounter;
  CounterExpressions sums; // Its inputs are the counters.

private:
  struct Copy {
    std::vector<fb_slot_feed> slots;
    std::vector<fb_record_feed> records;
  };
  Copy &copyOf(uint32_t function, const llvm::DILocation *inlinedAt);

  const InstrumentationState &training;
  llvm::MapVector<std::pair<uint32_t, const llvm::DILocation *>, Copy> copies;
};

class ModuleData {
public:
  ModuleData(llvm::Module &module, const InstrumentationState &training);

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

  // Returns the table for one more copy of a value or indirect call site, and adds it to the site's
  // record.
  uint32_t tableForCopy(Body &body, const Probe &probe, const llvm::DILocation *inlinedAt);

  // Addresses in the module's own words. Adding a thread's bias gives those in its shard.
  llvm::Constant *counter(uint32_t index) const;
  llvm::Constant *valueTable(uint32_t index) const;
  llvm::Constant *targetTable(uint32_t index) const;
  llvm::Constant *hintsFor(llvm::Constant *table);

  // Defines the words, the module table and the instr_module.
  void finish();

private:
  void announceConstants() const;
  llvm::Constant *defineWords();
  fb_source_function describe(const SourceFunction &function) const;

  llvm::Module &module;
  const InstrumentationState &training;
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
  // Placeholders for the parts of the words, whose sizes are known only at the end.
  llvm::GlobalVariable *counterPart;
  llvm::GlobalVariable *hintPart;
  llvm::GlobalVariable *valuePart;
  llvm::GlobalVariable *targetPart;
};

// Defines a private variable that sanitizers leave alone.
llvm::GlobalVariable *definePrivate(llvm::Module &module, llvm::Constant *value, bool isConstant,
                                    const llvm::Twine &name);

} // namespace instr
#endif
