#ifndef INSTR_MATCH_MATCH_BLOCKS_H
#define INSTR_MATCH_MATCH_BLOCKS_H

#include "match/site_counts.h"
#include "sites/sites.h"

namespace instr {

// Fills in the counts of blocks and edges, and how well they matched. The match's invocations and
// `edited` must be set. Returns false if too little matches for the feedback to be trusted.
bool matchBlocks(const FunctionSites &sites, const fb_function *trained, Match &match);

} // namespace instr
#endif
