#ifndef INSTR_SUBJECT_H
#define INSTR_SUBJECT_H

#include "match.h"

#include <deque>

namespace instr {

// A function that has found its feedback.
struct Subject {
  std::unique_ptr<FunctionSites> sites;
  const fb_function *trained = nullptr;
  Match match;

  llvm::Function &function() const { return sites->function; }
};

using Subjects = std::deque<Subject>;

// Looks every function up, and warns of those that have changed too much. All others lose their
// markers here; a subject keeps its own while it lives.
Subjects findSubjects(llvm::Module &module, Unit &unit, const Feedback &feedback);

// Under Clang's -Wbackend-plugin. `file` may be null.
void warn(llvm::Module &module, const char *file, const llvm::Twine &message);

} // namespace instr
#endif
