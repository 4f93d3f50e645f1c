// Records in the object file how well each function matched its feedback, for `instr applied`.
#ifndef INSTR_MATCH_APPLIED_SECTION_H
#define INSTR_MATCH_APPLIED_SECTION_H

#include "match/match.h"

namespace instr {

class AppliedSection {
public:
  // `match` is null if the function no longer matches.
  void add(const fb_function *trained, const Match *match);
  void write(llvm::Module &module) const;

private:
  std::string directives;
};

} // namespace instr
#endif
