#ifndef INSTR_SUBJECT_H
#define INSTR_SUBJECT_H

#include "match.h"
#include "warning.h"

#include <deque>

namespace instr {

// A function of this module, together with the feedback that was matched to it.
struct Subject {
  std::unique_ptr<FunctionSites> sites;
  const fb_function *trained = nullptr;
  Match match;

  llvm::Function &function() const { return sites->function; }
};

using Subjects = std::deque<Subject>;

// Looks every function up in the feedback, and warns of those that have changed too much. Functions
// without feedback lose their markers here. A Subject keeps its markers until it is destroyed.
Subjects findSubjects(llvm::Module &module, Unit &unit, const Feedback &feedback);

} // namespace instr
#endif
