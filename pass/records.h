// A source function's records, as they go into the module table.
#ifndef INSTR_RECORDS_H
#define INSTR_RECORDS_H

#include "sites.h"
#include "sums.h"

namespace instr {

// Its counts, and those of its entries, are Terms.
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
  void addSwitch(const SwitchSite &site, Unit &unit);
  void addBlock(const BlockSite &site, const Markers &markers, Unit &unit);

  std::array<std::vector<Record>, FB_SAMPLE + 1> tables;
  uint64_t graphShape;
};

} // namespace instr
#endif
