#include "trace.h"

#include "dead.h"
#include "markers.h"
#include "step.h"
#include "trace_copy.h"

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

void addTracingPasses(PassBuilder &builder, const std::shared_ptr<Unit> &unit) {
  const Options &options = unit->options();
  if (options.createFolder.empty() ||
      (!options.memoryTrace && !options.callTrace && !options.deadWrites))
    return;
  const bool ownsPositions = std::exchange(unit->ownsPositions, false);
  const Step prepare([unit](Module &module, ModuleAnalysisManager &) {
    noteLinkageNames(module);
    if (unit->options().deadWrites)
      nameLocals(module);
    if (!wantsCounts(unit->options()))
      for (Function &function : module)
        const Markers discarded(function, unit->source());
  });
  const Step instrument([unit, ownsPositions](Module &module, ModuleAnalysisManager &analyses) {
    if (unit->options().deadWrites)
      addDeadWriteChecks(module, *unit);
    if (unit->options().memoryTrace || unit->options().callTrace)
      addTraces(module, analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager(),
                *unit);
    if (ownsPositions)
      StripDebugInfo(module);
  });
  builder.registerPipelineStartEPCallback(
      [prepare](ModulePassManager &passes, auto...) { passes.addPass(Step(prepare)); });
  builder.registerOptimizerLastEPCallback(
      [instrument](ModulePassManager &passes, auto...) { passes.addPass(Step(instrument)); });
}

} // namespace instr
