#ifndef INSTR_MATCH_INFER_COUNTS_H
#define INSTR_MATCH_INFER_COUNTS_H

#include "sites/sites.h"

namespace instr {

using MaybeCount = std::optional<uint64_t>;

struct Flow {
  std::vector<MaybeCount> blocks;
  std::vector<llvm::SmallVector<MaybeCount, 2>> edges; // By block, then by successor.
};

// Fills in the counts that follow from the known ones by conservation of flow. The rest stay
// unknown.
void inferFlow(llvm::ArrayRef<BlockSite> blocks, Flow &flow);

} // namespace instr
#endif
