#include "pipeline.h"

#include "annotate.h"
#include "call_targets.h"
#include "finish.h"
#include "instrument.h"
#include "late.h"
#include "lower.h"
#include "probe_calls.h"
#include "registers.h"
#include "trace.h"
#include "warning.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Instrumentation/PGOInstrumentation.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {
namespace {

// Named metadata that keeps IR from going through the passes twice.
constexpr StringLiteral InstrumentedMark = "instr.instrumented";
constexpr StringLiteral OptimisedMark = "instr.optimised";

// Runs before all other steps. Optimised IR may still be instrumented, but nothing else is
// repeated.
void admit(Module &module, Unit &unit) {
  const Options &options = unit.options();
  for (const std::string &warning : options.warnings)
    warn(module, nullptr, warning);
  if (Error error = checkTarget(Triple(module.getTargetTriple()), options)) {
    reportError(module, std::move(error));
    unit.disable();
  } else if (wasInstrumented(module) || (wasOptimised(module) && !options.usePaths.empty())) {
    unit.disable();
  } else {
    module.getOrInsertNamedMetadata(options.createFolder.empty() ? OptimisedMark
                                                                 : InstrumentedMark);
  }
}

// Probes are declared not to touch the program's memory, and LLVM inferred function attributes from
// that. Those become wrong once the probes are lowered to counter updates.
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
  if (training.unit->options().probesAsCalls)
    emitProbeCalls(module, training, image, data);
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    analyses.clear(function, function.getName());
    lowerProbes(function, analyses, {training, returning, tailCalls, image, data});
    analyses.clear(function, function.getName());
  }
  data.finish();
  image.addRuntimeHooks();
  addTargetLabels(module, *training.unit);
  if (training.unit->ownsPositions)
    StripDebugInfo(module);
}

} // namespace

Error checkTarget(const Triple &target, const Options &options) {
  if (options.createFolder.empty() || (target.isX86() && target.isOSLinux()))
    return Error::success();
  return createStringError(inconvertibleErrorCode(), "there is no runtime for " + target.str());
}

// `opt` leaves no mark, but its output has a module descriptor.
bool wasInstrumented(const Module &module) {
  return module.getNamedMetadata(InstrumentedMark) || module.getNamedGlobal("__instr_module");
}

bool wasOptimised(const Module &module) {
  return module.getNamedMetadata(OptimisedMark) != nullptr;
}

Expected<Pipeline> Pipeline::forIr(ArrayRef<std::string> arguments, bool optimising) {
  Expected<Options> options = Options::parse(arguments);
  if (!options)
    return options.takeError();
  Expected<std::shared_ptr<Feedback>> feedback = Feedback::open(*options);
  if (!feedback)
    return feedback.takeError();
  const auto unit = std::make_shared<Unit>(*options, "", 0);
  unit->optimising = optimising;
  return Pipeline(unit, *feedback);
}

Pipeline::Pipeline(const std::shared_ptr<Unit> &unit, const std::shared_ptr<Feedback> &feedback)
    : unit(unit) {
  if (feedback)
    addOptimisingSteps(feedback);
  if (!unit->options().createFolder.empty() && wantsCounts(unit->options()))
    addTrainingSteps();
}

void Pipeline::addTrainingSteps() {
  const auto training = std::make_shared<Training>(unit);
  const bool late = !unit->options().usePaths.empty();
  steps.try_emplace(late ? "instr-late-probes" : "instr-probes",
                    [=](Module &module, ModuleAnalysisManager &) {
                      Unit &unit = *training->unit;
                      // Static call targets are recorded with the module's name.
                      module.setSourceFileName(mainSourceOf(module, unit));
                      if (!late)
                        unit.numbered = findNumberedFunctions(module, unit.source());
                      (late ? instrumentLate : instrumentModule)(module, *training);
                    });
  steps.try_emplace("instr-lower", [=](Module &module, ModuleAnalysisManager &analyses) {
    finishTraining(module, functionAnalyses(module, analyses), *training);
  });
  if (!late && unit->optimising && unit->options().wants(Transform::Registers))
    steps.try_emplace("instr-finish", [](Module &module, ModuleAnalysisManager &analyses) {
      for (Function &function : module)
        if (!function.isDeclaration() && !function.hasOptNone())
          spareRegistersInLoops(function, functionAnalyses(module, analyses));
    });
}

void Pipeline::addOptimisingSteps(const std::shared_ptr<Feedback> &feedback) {
  const auto predictability = std::make_shared<Predictability>();
  const auto versions = std::make_shared<VectorVersions>();
  const bool secondRound = !unit->options().createFolder.empty();
  const bool hasLate = feedback->hasLatePhase();
  steps.try_emplace(
      "instr-annotate", [=, unit = unit](Module &module, ModuleAnalysisManager &analyses) {
        annotateModule(module, analyses, *unit, *feedback, *predictability);
        if (unit->ownsPositions && !predictability->needsPositions() && !secondRound && !hasLate)
          StripDebugInfo(module);
      });
  if (hasLate && !secondRound)
    steps.try_emplace("instr-late-annotate",
                      [=, unit = unit](Module &module, ModuleAnalysisManager &) {
                        annotateLate(module, *unit, *feedback);
                      });
  if (!secondRound)
    steps.try_emplace("instr-prepare",
                      [=, unit = unit](Module &module, ModuleAnalysisManager &analyses) {
                        prepareVectorising(module, analyses, unit->options(), *versions);
                      });
  steps.try_emplace(
      "instr-finish", [=, unit = unit](Module &module, ModuleAnalysisManager &analyses) {
        finishOptimising(module, analyses, unit->options(), *predictability, *versions);
        relabelClones(module);
        if (unit->ownsPositions)
          StripDebugInfo(module);
      });
}

std::optional<Step> Pipeline::stepNamed(StringRef name) const {
  const auto found = steps.find(name);
  return found == steps.end() ? std::nullopt : std::optional(found->second);
}

void Pipeline::addTo(PassBuilder &builder) const {
  const auto adding = [&](std::initializer_list<StringRef> names) {
    SmallVector<Step, 3> wanted;
    for (const StringRef name : names)
      if (const std::optional<Step> step = stepNamed(name))
        wanted.push_back(*step);
    return [wanted, unit = unit](ModulePassManager &passes, auto...) {
      for (const Step &step : wanted)
        passes.addPass(Step([step, unit](Module &module, ModuleAnalysisManager &analyses) {
          if (!unit->isDisabled())
            Step(step).run(module, analyses);
        }));
    };
  };
  const Step first(
      [unit = unit](Module &module, ModuleAnalysisManager &) { admit(module, *unit); });
  builder.registerPipelineStartEPCallback(
      [first](ModulePassManager &passes, auto...) { passes.addPass(Step(first)); });
  builder.registerPipelineStartEPCallback(adding({"instr-probes", "instr-annotate"}));
  builder.registerOptimizerEarlyEPCallback(
      adding({"instr-late-annotate", "instr-late-probes", "instr-lower", "instr-prepare"}));
  builder.registerOptimizerLastEPCallback(adding({"instr-finish"}));
  // Clang adds promotion only for profiles of its own. In its LTO mode the pass finds targets by
  // the labels that call_targets.cpp gives them.
  if (steps.contains("instr-annotate"))
    builder.registerPipelineEarlySimplificationEPCallback(
        [](ModulePassManager &passes, OptimizationLevel level, auto...) {
          if (level != OptimizationLevel::O0)
            passes.addPass(PGOIndirectCallPromotion(/*IsInLTO=*/true));
        });
  addTracingPasses(builder, unit);
}

} // namespace instr
