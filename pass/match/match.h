// Pairs a function's sites with the records that training stored for it.
#ifndef INSTR_MATCH_MATCH_H
#define INSTR_MATCH_MATCH_H

#include "match/profile_lookup.h"
#include "match/site_counts.h"
#include "sites/sites.h"

namespace instr {

inline uint64_t sumOf(llvm::ArrayRef<uint64_t> counts) {
  uint64_t sum = 0;
  for (const uint64_t count : counts)
    sum = llvm::SaturatingAdd(sum, count);
  return sum;
}

// Where only the names of parameters or local variables have changed since training, gives the
// sites that mention them their trained fingerprints back.
void undoVariableRenaming(FunctionSites &sites, const fb_function *trained, SourceSites &source);

// Sums the counts of `trained`, which all have the same checksum. Returns nothing if too few sites
// match the first for the feedback to be trusted.
std::optional<Match> matchSites(const FunctionSites &sites,
                                llvm::ArrayRef<const fb_function *> trained);

} // namespace instr
#endif
