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

  bool edited = false; // The source has changed since training.
  double kept = 1;     // The share of the trained decisions' counts that found their site.

  uint64_t hottestBlock() const { return *std::max_element(blocks.begin(), blocks.end()); }

  // Takes away the counts of a copy of the same function.
  void subtract(const Match &part);
};

// Nothing, if so little matches that the rest is doubtful.
std::optional<Match> matchSites(const FunctionSites &sites, const fb_function *trained);

} // namespace instr
#endif
