#ifndef INSTR_MATCH_MATCHED_FUNCTION_H
#define INSTR_MATCH_MATCHED_FUNCTION_H

#include "match/match.h"
#include "support/warning.h"

#include <deque>

namespace instr {

// A function of this module, together with the feedback that was matched to it.
struct MatchedFunction {
  std::unique_ptr<FunctionSites> sites;
  const fb_function *trained = nullptr;
  Match match;

  llvm::Function &function() const { return sites->function; }
};

using MatchedFunctions = std::deque<MatchedFunction>;

// Looks every function up in the feedback, and warns of those that have changed too much. Functions
// without feedback lose their markers here. A MatchedFunction keeps its markers until it is
// destroyed.
MatchedFunctions matchFunctions(llvm::Module &module, Compilation &compilation,
                                const ProfileLookup &feedback);

} // namespace instr
#endif
