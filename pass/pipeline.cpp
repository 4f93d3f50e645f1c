#include "pipeline.h"

#include "annotate.h"
#include "instrument.h"
#include "lower.h"
#include "probe_calls.h"
#include "step.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Instrumentation/PGOInstrumentation.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {
namespace {

// While they held probes, functions were found to touch no memory that the program can see.
void forgetMemoryEffects(Module &module) {
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    function.removeFnAttr(Attribute::Memory);
    function.removeFnAttr(Attribute::Speculatable);
    for (User *user : function.users())
      if (auto *call = dyn_cast<CallBase>(user))
        call->removeFnAttr(Attribute::Memory);
  }
}

void finishTraining(Module &module, FunctionAnalysisManager &analyses, Training &training) {
  const Returning returning(module);
  const CallSet tailCalls = preserveTailCalls(module, training, returning);
  forgetMemoryEffects(module);
  Image image(module);
  ModuleData data(module, training);
  if (training.unit->options().probesAsCalls) {
    emitProbeCalls(module, training, image, data);
  } else {
    for (Function &function : module) {
      if (function.isDeclaration())
        continue;
      analyses.clear(function, function.getName());
      lowerProbes(function, analyses.getResult<BlockFrequencyAnalysis>(function),
                  analyses.getResult<BranchProbabilityAnalysis>(function),
                  {training, returning, tailCalls, image, data});
      analyses.clear(function, function.getName());
    }
  }
  data.finish();
  image.addRuntimeHooks();
  addTargetLabels(module, *training.unit);
  if (training.unit->ownsPositions)
    StripDebugInfo(module);
}

FunctionAnalysisManager &functionAnalyses(Module &module, ModuleAnalysisManager &analyses) {
  return analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
}

} // namespace

void addTrainingPasses(PassBuilder &builder, const std::shared_ptr<Unit> &unit) {
  const auto training = std::make_shared<Training>(unit);
  const Step instrument(
      [training](Module &module, ModuleAnalysisManager &) { instrumentModule(module, *training); });
  const Step finish([training](Module &module, ModuleAnalysisManager &analyses) {
    finishTraining(module, functionAnalyses(module, analyses), *training);
  });
  builder.registerPipelineStartEPCallback(
      [instrument](ModulePassManager &passes, auto...) { passes.addPass(Step(instrument)); });
  builder.registerOptimizerEarlyEPCallback(
      [finish](ModulePassManager &passes, auto...) { passes.addPass(Step(finish)); });
}

void addOptimisingPasses(PassBuilder &builder, const std::shared_ptr<Unit> &unit,
                         const std::shared_ptr<Feedback> &feedback) {
  const Step annotate([unit, feedback](Module &module, ModuleAnalysisManager &analyses) {
    annotateModule(module, analyses, *unit, *feedback);
    if (unit->ownsPositions)
      StripDebugInfo(module);
  });
  builder.registerPipelineStartEPCallback(
      [annotate](ModulePassManager &passes, auto...) { passes.addPass(Step(annotate)); });
  builder.registerPipelineEarlySimplificationEPCallback(
      [](ModulePassManager &passes, OptimizationLevel level, auto...) {
        if (level != OptimizationLevel::O0)
          passes.addPass(PGOIndirectCallPromotion());
      });
}

} // namespace instr
