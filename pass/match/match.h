// Pairs a function's sites with the records that training stored for it.
#ifndef INSTR_MATCH_MATCH_H
#define INSTR_MATCH_MATCH_H

#include "match/profile_lookup.h"
#include "match/record_sums.h"
#include "sites/sites.h"

namespace instr {

// Each list is parallel to the list of the same name in FunctionSites.
struct Match {
  uint64_t invocations = 0;
  std::vector<uint64_t> blocks;
  std::vector<llvm::SmallVector<uint64_t, 2>> edges; // By block; empty where they are unknown.
  RecordList branches;
  RecordList icalls;
  RecordList values;
  RecordList loops;
  RecordList trips; // Parallel to `loops`.
  RecordList conditions;
  RecordList samples;
  RecordList accesses;
  RecordSums sums;
  llvm::SmallVector<const fb_function *, 1> parts; // The trained functions that were summed.

  bool edited = false;   // The source has changed since training.
  bool doubtful = false; // It shares little but its name with the trained function.
  bool renamed = false;  // It had another name or file in training.
  double kept = 1;       // The share of the trained decisions' counts that found their site.

  uint64_t hottestBlock() const { return *std::max_element(blocks.begin(), blocks.end()); }

  void add(const Match &other);

  // Removes the counts of one inlined copy of this function, once that copy has become a clone.
  void subtract(const Match &part);
};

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
