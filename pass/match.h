// Pairs a function's sites with the records of its trained self.
#ifndef INSTR_MATCH_H
#define INSTR_MATCH_H

#include "feedback.h"
#include "sites.h"

namespace instr {

using RecordList = std::vector<const fb_record *>;

// Each list runs parallel to the one of its name in FunctionSites. A site without feedback has
// null.
struct Match {
  uint64_t invocations = 0;
  std::vector<uint64_t> blocks;
  std::vector<llvm::SmallVector<uint64_t, 2>> edges; // By block; empty where they are unknown.
  RecordList branches;
  RecordList icalls;
  RecordList values;
  RecordList loops;
  RecordList trips; // Of `loops`.
  RecordList conditions;
  RecordList samples;
  RecordList accesses;

  bool edited = false;   // The source has changed since training.
  bool doubtful = false; // Little but its name says that it is the trained function.
  bool renamed = false;  // It was found by its sites alone.
  double kept = 1;       // The share of the trained decisions' counts that found their site.

  uint64_t hottestBlock() const { return *std::max_element(blocks.begin(), blocks.end()); }

  // Takes away the counts of a copy of the same function.
  void subtract(const Match &part);
};

inline uint64_t sumOf(llvm::ArrayRef<uint64_t> counts) {
  uint64_t sum = 0;
  for (const uint64_t count : counts)
    sum = llvm::SaturatingAdd(sum, count);
  return sum;
}

// Nothing, if so little matches that the rest is doubtful.
std::optional<Match> matchSites(const FunctionSites &sites, const fb_function *trained);

} // namespace instr
#endif
