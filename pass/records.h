// Builds a function's records, one for each site, for the table that a training build carries.
#ifndef INSTR_RECORDS_H
#define INSTR_RECORDS_H

#include "matching_tables.h"
#include "sites.h"
#include "sums.h"

namespace instr {

// A record whose counts, and whose entries' counts, are still Terms: sums of probes.
struct Record {
  fb_record fixed{};
  llvm::SmallVector<Term, 3> counts;
  llvm::SmallVector<fb_entry, 2> entries;
};

class Records {
public:
  // One record per site, complete except for the counts.
  Records(const FunctionSites &sites, Unit &unit);

  Record &at(fb_kind kind, size_t id) { return tables[kind][id]; }

  // Where the table of this kind will be among those that finish() returns.
  uint32_t tableIndex(fb_kind kind) const;
  llvm::ArrayRef<fb_table> finish(const Sums &sums, Unit &unit) const;

private:
  Record &add(fb_kind kind, const Site &site, const char *name = "");
  void addMatchingTables(const FunctionSites &sites, Unit &unit);
  void addSwitch(const SwitchSite &site, Unit &unit);
  void addBlock(const BlockSite &site, const Markers &markers, Unit &unit);

  std::array<std::vector<Record>, FB_SAMPLE + 1> tables;
  llvm::SmallVector<fb_table, 2> matchingTables;
  uint64_t graphShape;
};

} // namespace instr
#endif
