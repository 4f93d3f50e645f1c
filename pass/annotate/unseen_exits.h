// LLVM works out a loop's count from how often its exits are taken. A loop can also be left inside
// a call, by exit, longjmp or an exception. If that is the usual way, the result is far too high
// or, where the loop has no exit at all, far too low.
#ifndef INSTR_ANNOTATE_UNSEEN_EXITS_H
#define INSTR_ANNOTATE_UNSEEN_EXITS_H

#include "match/match.h"

namespace instr {

// Adds what leaves a loop in that way to the edges of a path out of the function. Returns whether
// it found such a flow for which there is no path.
bool routeUnseenExits(const FunctionSites &sites, Match &match);

// For a function with such a flow, once it has weights. Sets the entry count from which LLVM gets
// the right counts for the loop.
void fitEntryCount(const FunctionSites &sites, const Match &match);

} // namespace instr
#endif
