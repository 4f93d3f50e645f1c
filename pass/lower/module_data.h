// Defines the two kinds of data in an instrumented module: its words, which are the array that
// holds its counters, value tables and target tables, and its module table, which tells the reader
// what the words mean. tally/module_table.h describes the module table.
#ifndef INSTR_LOWER_MODULE_DATA_H
#define INSTR_LOWER_MODULE_DATA_H

#include "instrument/instrumentation_state.h"

#include <map>

namespace instr {

// Describes one function as it is after inlining: its counters, and how they add up to the slots of
// the source functions that it contains. A slot is the count of one outcome of a probe.
class Body {
public:
  // `firstFree` is the index of the module's first unused counter. If `owner` is given, the body
  // starts with a stamp: a word that records when that source function first ran.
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
  CounterExpressions sums; // The inputs of these sums are the body's counters.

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

  // These return addresses within the module's own words. Adding a thread's bias to one gives the
  // corresponding address in that thread's shard.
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
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, SiteTables>
      siteTables;                                         // Keyed by function and slot.
  llvm::DenseMap<llvm::Constant *, uint32_t> hintNumbers; // Keyed by the table's address.
  // These stand for the start of each part of the words until finish() knows the parts' sizes.
  llvm::GlobalVariable *counterPart;
  llvm::GlobalVariable *hintPart;
  llvm::GlobalVariable *valuePart;
  llvm::GlobalVariable *targetPart;
};

struct WordCounts {
  uint32_t counters;
  uint32_t valueTables;
  uint32_t targetTables;
};

// Returns the value of a struct instr_module, or null after reporting an error.
llvm::Constant *describeModule(llvm::Module &module, const InstrumentationState &training,
                               const fb_module &table, llvm::Constant *words, WordCounts counts);

} // namespace instr
#endif
