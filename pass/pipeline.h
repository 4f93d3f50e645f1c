// instr's passes, and where they go in Clang's pipeline.
#ifndef INSTR_PIPELINE_H
#define INSTR_PIPELINE_H

#include "feedback.h"
#include "step.h"
#include "unit.h"

#include <llvm/ADT/StringMap.h>

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace instr {

class Pipeline {
public:
  // `feedback` is null unless use= was given.
  Pipeline(const std::shared_ptr<Unit> &unit, const std::shared_ptr<Feedback> &feedback);

  // Nothing, if the options do not call for that step.
  std::optional<Step> stepNamed(llvm::StringRef name) const;

  void addTo(llvm::PassBuilder &builder) const;

private:
  void addTrainingSteps();
  void addOptimisingSteps(const std::shared_ptr<Feedback> &feedback);

  std::shared_ptr<Unit> unit;
  llvm::StringMap<Step> steps;
};

} // namespace instr
#endif
