// The feedback for each of a function's sites.
#ifndef INSTR_MATCH_SITE_COUNTS_H
#define INSTR_MATCH_SITE_COUNTS_H

#include "match/record_sums.h"

#include <algorithm>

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

} // namespace instr
#endif
