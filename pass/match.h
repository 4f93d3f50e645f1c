// Pairs a function's sites with the records of its trained self.
#ifndef INSTR_MATCH_H
#define INSTR_MATCH_H

#include "feedback.h"
#include "sites.h"

namespace instr {

// Each list runs parallel to the one of its name in FunctionSites. A site without feedback has null.
struct Match {
  uint64_t invocations = 0;
  std::vector<uint64_t> blocks;
  std::vector<llvm::SmallVector<uint64_t, 2>> edges; // By block, then by successor.
  std::vector<const fb_record *> branches;
  std::vector<const fb_record *> icalls;
  std::vector<const fb_record *> values;

  uint64_t hottestBlock() const { return *std::max_element(blocks.begin(), blocks.end()); }
};

std::optional<Match> matchSites(const FunctionSites &sites, const fb_function *trained);

} // namespace instr
#endif
