#include "plugin/trace_pipeline.h"

#include "dead_writes/dead_writes.h"
#include "dead_writes/fields.h"
#include "dead_writes/module.h"
#include "dead_writes/wrappers.h"
#include "lower/watched_calls.h"
#include "sites/markers.h"
#include "support/run_once_pass.h"
#include "trace/traced_clone.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>

using namespace llvm;

namespace instr {
namespace {

// Adds each function's linkage name to its debug information. Line tables alone do not have it, and
// once a function is inlined there is nowhere else to find it.
void noteLinkageNames(Module &module) {
  for (const Function &function : module)
    if (DISubprogram *source = function.getSubprogram(); source && source->isDistinct() &&
                                                         source->getLinkageName().empty() &&
                                                         source->getName() != function.getName())
      source->replaceLinkageName(MDString::get(
          module.getContext(), GlobalValue::dropLLVMManglingEscape(function.getName())));
}

} // namespace

void addTracingPasses(PassBuilder &builder, const std::shared_ptr<Compilation> &compilation) {
  const Options &options = compilation->options();
  if (options.createFolder.empty() ||
      (!options.memoryTrace && !options.callTrace && !options.needsShadow()))
    return;
  const bool ownsPositions = std::exchange(compilation->ownsPositions, false);
  const auto notes = std::make_shared<SourceNotes>();
  const RunOncePass prepare([compilation, notes](Module &module, ModuleAnalysisManager &) {
    noteLinkageNames(module);
    if (compilation->options().needsShadow()) {
      nameLocals(module);
      noteFields(module, *notes);
      noteWrappers(module, *notes);
    }
    if (!wantsCounts(compilation->options()))
      for (Function &function : module)
        const Markers discarded(function, compilation->source());
  });
  const RunOncePass instrument([compilation, notes,
                                ownsPositions](Module &module, ModuleAnalysisManager &analyses) {
    if (compilation->options().needsShadow())
      addDeadWriteChecks(module, *compilation, *notes);
    if (compilation->options().memoryTrace || compilation->options().callTrace)
      addTraces(module, analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager(),
                *compilation);
    // A build that counts has had its calls watched already.
    if (!wantsCounts(compilation->options()))
      watchCalls(module);
    if (ownsPositions)
      StripDebugInfo(module);
  });
  builder.registerPipelineStartEPCallback(
      [prepare](ModulePassManager &passes, auto...) { passes.addPass(RunOncePass(prepare)); });
  builder.registerOptimizerLastEPCallback([instrument](ModulePassManager &passes, auto...) {
    passes.addPass(RunOncePass(instrument));
  });
}

} // namespace instr
