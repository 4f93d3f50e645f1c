#include "pipeline.h"

#include "back_end.h"
#include "before_inlining.h"
#include "late_weights.h"
#include "numbered.h"
#include "pending.h"
#include "predictability.h"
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

bool isSecondRound(const Unit &unit) {
  return !unit.options().createFolder.empty() && !unit.options().usePaths.empty();
}

// ---- The steps of a training build ----

void insertProbes(Module &module, ModuleAnalysisManager & /*analyses*/, Training &training) {
  Unit &unit = *training.unit;
  // Static call targets are recorded with the module's name.
  module.setSourceFileName(mainSourceOf(module, unit));
  if (isSecondRound(unit)) {
    instrumentLate(module, training);
  } else {
    unit.numbered = findNumberedFunctions(module, unit.source());
    instrumentModule(module, training);
  }
}

void finishTraining(Module &module, ModuleAnalysisManager &ofModule, Training &training) {
  FunctionAnalysisManager &analyses = functionAnalyses(module, ofModule);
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

void spareRegistersInTraining(Module &module, ModuleAnalysisManager &analyses) {
  for (Function &function : module)
    if (!function.isDeclaration() && !function.hasOptNone())
      spareRegistersInLoops(function, functionAnalyses(module, analyses));
}

// ---- The steps of an optimising build ----

void startOptimising(Module &module, ModuleAnalysisManager &analyses, Unit &unit,
                     const Feedback &feedback) {
  applyFeedback(module, analyses, unit, feedback);
  // A clone that is made after the second round's probes would count in the same counters.
  for (Function &function : module)
    if (isSecondRound(unit))
      takePending(function, Transform::Avx2);
  // The optimiser is faster without source positions.
  if (unit.ownsPositions && !holdsMissRates(module) && !isSecondRound(unit) &&
      !feedback.hasLatePhase())
    StripDebugInfo(module);
}

void applySecondRound(Module &module, ModuleAnalysisManager & /*analyses*/, Unit &unit,
                      const Feedback &feedback) {
  annotateLate(module, unit, feedback);
}

void endOptimising(Module &module, ModuleAnalysisManager &analyses, Unit &unit,
                   const Feedback & /*feedback*/) {
  finishOptimising(module, analyses);
  relabelClones(module);
  if (unit.ownsPositions)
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
  const auto add = [&](StringRef name, auto *step) {
    steps.try_emplace(name, [=](Module &module, ModuleAnalysisManager &analyses) {
      step(module, analyses, *training);
    });
  };
  add(isSecondRound(*unit) ? "instr-late-probes" : "instr-probes", insertProbes);
  add("instr-lower", finishTraining);
  if (!isSecondRound(*unit) && unit->optimising && unit->options().wants(Transform::Registers))
    steps.try_emplace("instr-finish", spareRegistersInTraining);
}

void Pipeline::addOptimisingSteps(const std::shared_ptr<Feedback> &feedback) {
  const auto add = [&](StringRef name, auto *step) {
    steps.try_emplace(name, [=, unit = unit](Module &module, ModuleAnalysisManager &analyses) {
      step(module, analyses, *unit, *feedback);
    });
  };
  registerMachinePass();
  add("instr-annotate", startOptimising);
  if (feedback->hasLatePhase() && !isSecondRound(*unit))
    add("instr-late-annotate", applySecondRound);
  steps.try_emplace("instr-prepare", prepareVectorising);
  add("instr-finish", endOptimising);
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
