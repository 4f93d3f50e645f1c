// instr's passes, and where they go in Clang's pipeline.
#ifndef INSTR_PLUGIN_PIPELINE_H
#define INSTR_PLUGIN_PIPELINE_H

#include "match/profile_lookup.h"
#include "support/compilation.h"
#include "support/run_once_pass.h"

#include <llvm/ADT/StringMap.h>

namespace llvm {
class PassBuilder;
class Triple;
} // namespace llvm

namespace instr {

class Pipeline {
public:
  // `feedback` is null unless use= was given.
  Pipeline(const std::shared_ptr<Compilation> &compilation,
           const std::shared_ptr<ProfileLookup> &feedback);

  // For IR that comes without an AST. `arguments` are what follows -fplugin-arg-instr-.
  static llvm::Expected<Pipeline> forIr(llvm::ArrayRef<std::string> arguments, bool optimising);

  // Returns nothing if the options do not call for that step.
  std::optional<RunOncePass> stepNamed(llvm::StringRef name) const;

  void addTo(llvm::PassBuilder &builder) const;

private:
  void addTrainingSteps();
  void addOptimisingSteps(const std::shared_ptr<ProfileLookup> &feedback);

  std::shared_ptr<Compilation> compilation;
  llvm::StringMap<RunOncePass> steps;
};

// Fails if a training build is wanted for a target that the runtime does not support.
llvm::Error checkTarget(const llvm::Triple &target, const Options &options);

// Whether an earlier compilation ran instr's passes on this IR.
bool wasInstrumented(const llvm::Module &module);
bool wasOptimised(const llvm::Module &module);

} // namespace instr
#endif
