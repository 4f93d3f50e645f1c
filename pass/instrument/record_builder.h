// Builds a function's records, one for each site, for the table that a training build carries.
#ifndef INSTR_INSTRUMENT_RECORD_BUILDER_H
#define INSTR_INSTRUMENT_RECORD_BUILDER_H

#include "instrument/counter_expressions.h"
#include "sites/sites.h"
#include "support/matching_tables.h"

namespace instr {

// A record whose counts, and whose entries' counts, are still Terms: sums of probes.
struct Record {
  fb_record fixed{};
  llvm::SmallVector<Term, 3> counts;
  llvm::SmallVector<fb_entry, 2> entries;
};

class RecordBuilder {
public:
  // One record per site, complete except for the counts.
  RecordBuilder(const FunctionSites &sites, Compilation &compilation);

  Record &at(fb_kind kind, size_t id) { return tables[kind][id]; }

  void setRegions(Record record, uint64_t hash) { regions.emplace(std::move(record), hash); }

  // Where the table of this kind will be among those that finish() returns.
  uint32_t tableIndex(fb_kind kind) const;
  llvm::ArrayRef<fb_table> finish(const CounterExpressions &sums, Compilation &compilation) const;

private:
  Record &add(fb_kind kind, const Site &site, const char *name = "");
  void addMatchingTables(const FunctionSites &sites, Compilation &compilation);
  void addSwitch(const SwitchSite &site, Compilation &compilation);
  void addBlock(const BlockSite &site, const Markers &markers, Compilation &compilation);

  std::array<std::vector<Record>, FB_SAMPLE + 1> tables;
  llvm::SmallVector<fb_table, 2> matchingTables;
  std::optional<std::pair<Record, uint64_t>> regions;
  uint64_t graphShape;
};

} // namespace instr
#endif
