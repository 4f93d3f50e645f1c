#include "plugin/pipeline.h"

#include "annotate/call_targets.h"
#include "annotate/keep_trips.h"
#include "annotate/second_round.h"
#include "instrument/instrument.h"
#include "instrument/second_round.h"
#include "link/embed_ir.h"
#include "link/harmless_calls.h"
#include "lower/heap_calls.h"
#include "lower/impossible_calls.h"
#include "lower/lower.h"
#include "lower/machine.h"
#include "lower/probe_calls.h"
#include "plugin/trace_pipeline.h"
#include "sites/numbered.h"
#include "support/remark_hotness.h"
#include "support/warning.h"
#include "transform/after_inlining.h"
#include "transform/before_inlining.h"
#include "transform/branch_or_select.h"
#include "transform/register_pressure.h"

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
void admit(Module &module, Compilation &compilation) {
  const Options &options = compilation.options();
  for (const std::string &warning : options.warnings)
    warn(module, nullptr, warning);
  if (Error error = checkTarget(Triple(module.getTargetTriple()), options)) {
    reportError(module, std::move(error));
    compilation.disable();
  } else if (wasInstrumented(module) || (wasOptimised(module) && !options.usePaths.empty())) {
    compilation.disable();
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

bool isSecondRound(const Compilation &compilation) {
  return !compilation.options().createFolder.empty() && !compilation.options().usePaths.empty();
}

// ---- The steps of a training build ----

void insertProbes(Module &module, ModuleAnalysisManager & /*analyses*/,
                  InstrumentationState &training) {
  Compilation &compilation = *training.compilation;
  // Static call targets are recorded with the module's name.
  module.setSourceFileName(mainSourceOf(module, compilation));
  if (isSecondRound(compilation)) {
    instrumentSecondRound(module, training);
  } else {
    compilation.numbered = findNumberedFunctions(module, compilation.source());
    instrumentModule(module, training);
  }
}

void finishTraining(Module &module, ModuleAnalysisManager &ofModule,
                    InstrumentationState &training) {
  FunctionAnalysisManager &analyses = functionAnalyses(module, ofModule);
  for (Function &function : module)
    eraseImpossibleCalls(function, analyses);
  const MayNotReturn returning(module);
  const CallSet tailCalls = preserveTailCalls(module, training, returning);
  forgetMemoryEffects(module);
  RuntimeInterface image(module);
  ModuleData data(module, training);
  if (training.compilation->options().probesAsCalls)
    emitProbeCalls(module, training, image, data);
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    analyses.clear(function, function.getName());
    lowerProbes(function, analyses, {training, returning, tailCalls, image, data});
    analyses.clear(function, function.getName());
  }
  data.finish();
  profileHeap(module, training, image);
  image.addRuntimeHooks();
  addTargetLabels(module, *training.compilation);
  if (training.compilation->ownsPositions)
    StripDebugInfo(module);
}

void spareRegistersInTraining(Module &module, ModuleAnalysisManager &analyses) {
  for (Function &function : module)
    if (!function.isDeclaration() && !function.hasOptNone())
      spareRegistersInLoops(function, functionAnalyses(module, analyses));
}

// ---- The steps of an optimising build ----

void startOptimising(Module &module, ModuleAnalysisManager &analyses, Compilation &compilation,
                     const ProfileLookup &feedback) {
  applyFeedback(module, analyses, compilation, feedback);
  // The optimiser is faster without source positions.
  if (compilation.ownsPositions && !holdsMissRates(module) && !isSecondRound(compilation) &&
      !feedback.hasLatePhase())
    StripDebugInfo(module);
}

void applySecondRound(Module &module, ModuleAnalysisManager & /*analyses*/,
                      Compilation &compilation, const ProfileLookup &feedback) {
  annotateSecondRound(module, compilation, feedback);
}

void followInlining(Module &module, ModuleAnalysisManager &analyses, Compilation &compilation,
                    const ProfileLookup & /*feedback*/) {
  const Options &options = compilation.options();
  markHarmlessCalls(module);
  if (options.emitsIr || compilation.linkFinishes)
    prepareLink(module, analyses, /*linkVectorises=*/options.emitsIr);
  if (options.emitsIr) {
    relabelClones(module);
    embedIr(module, analyses, compilation.optimisationLevel, options.emitsCode);
  }
  if (!compilation.linkFinishes)
    prepareVectorising(module, analyses);
}

void endOptimising(Module &module, ModuleAnalysisManager &analyses, Compilation &compilation,
                   const ProfileLookup & /*feedback*/) {
  if (!compilation.linkFinishes)
    finishOptimising(module, analyses);
  relabelClones(module);
  if (compilation.ownsPositions && !(compilation.linkFinishes && holdsMissRates(module)))
    StripDebugInfo(module);
}

} // namespace

Error checkTarget(const Triple &target, const Options &options) {
  if (options.createFolder.empty())
    return Error::success();
  if (!Machine::exists(target))
    return createStringError(inconvertibleErrorCode(), "there is no runtime for " + target.str());
  if (!target.isX86() && (options.memoryTrace || options.callTrace || options.needsShadow()))
    return createStringError(inconvertibleErrorCode(),
                             "traces, dead writes and repeats need x86, but the target is " +
                                 target.str());
  return Error::success();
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
  Expected<std::shared_ptr<ProfileLookup>> feedback = ProfileLookup::open(*options);
  if (!feedback)
    return feedback.takeError();
  options->emitsCode = true;
  options->emitsIr = false;
  if (!options->createFolder.empty())
    options->turnOff(Transform::Avx2);
  const auto compilation = std::make_shared<Compilation>(*options, "", 0);
  compilation->optimising = optimising;
  return Pipeline(compilation, *feedback);
}

Pipeline::Pipeline(const std::shared_ptr<Compilation> &compilation,
                   const std::shared_ptr<ProfileLookup> &feedback)
    : compilation(compilation) {
  if (feedback)
    addOptimisingSteps(feedback);
  if (!compilation->options().createFolder.empty() && wantsCounts(compilation->options()))
    addTrainingSteps();
}

void Pipeline::addTrainingSteps() {
  const auto training = std::make_shared<InstrumentationState>(compilation);
  const auto add = [&](StringRef name, auto *step) {
    steps.try_emplace(name, [=](Module &module, ModuleAnalysisManager &analyses) {
      step(module, analyses, *training);
    });
  };
  add(isSecondRound(*compilation) ? "instr-late-probes" : "instr-probes", insertProbes);
  add("instr-lower", finishTraining);
  if (!isSecondRound(*compilation) && compilation->optimising &&
      compilation->options().wants(Transform::Registers))
    steps.try_emplace("instr-finish", spareRegistersInTraining);
}

void Pipeline::addOptimisingSteps(const std::shared_ptr<ProfileLookup> &feedback) {
  const auto add = [&](StringRef name, auto *step) {
    steps.try_emplace(
        name, [=, compilation = compilation](Module &module, ModuleAnalysisManager &analyses) {
          step(module, analyses, *compilation, *feedback);
        });
  };
  add("instr-annotate", startOptimising);
  if (feedback->hasLatePhase() && !isSecondRound(*compilation))
    add("instr-late-annotate", applySecondRound);
  add("instr-prepare", followInlining);
  add("instr-finish", endOptimising);
}

std::optional<RunOncePass> Pipeline::stepNamed(StringRef name) const {
  const auto found = steps.find(name);
  return found == steps.end() ? std::nullopt : std::optional(found->second);
}

void Pipeline::addTo(PassBuilder &builder) const {
  const auto adding = [&](std::initializer_list<StringRef> names) {
    SmallVector<RunOncePass, 3> wanted;
    for (const StringRef name : names)
      if (const std::optional<RunOncePass> step = stepNamed(name))
        wanted.push_back(*step);
    return [wanted, compilation = compilation](ModulePassManager &passes, auto...) {
      for (const RunOncePass &step : wanted)
        passes.addPass(
            RunOncePass([step, compilation](Module &module, ModuleAnalysisManager &analyses) {
              if (!compilation->isDisabled())
                RunOncePass(step).run(module, analyses);
            }));
    };
  };
  const RunOncePass first([compilation = compilation](Module &module, ModuleAnalysisManager &) {
    admit(module, *compilation);
  });
  builder.registerPipelineStartEPCallback(
      [first](ModulePassManager &passes, auto...) { passes.addPass(RunOncePass(first)); });
  spareLoopPassesHotness(builder);
  if (steps.contains("instr-annotate"))
    keepTripCounts(builder);
  builder.registerPipelineStartEPCallback(adding({"instr-probes", "instr-annotate"}));
  builder.registerOptimizerEarlyEPCallback(
      adding({"instr-late-annotate", "instr-late-probes", "instr-lower", "instr-prepare"}));
  builder.registerOptimizerLastEPCallback(adding({"instr-finish"}));
  // Clang adds promotion only for profiles of its own. In its LTO mode the pass finds targets by
  // the labels that annotate/call_targets.cpp gives them.
  if (steps.contains("instr-annotate"))
    builder.registerPipelineEarlySimplificationEPCallback(
        [](ModulePassManager &passes, OptimizationLevel level, auto...) {
          if (level != OptimizationLevel::O0)
            passes.addPass(PGOIndirectCallPromotion(/*IsInLTO=*/true));
        });
  addTracingPasses(builder, compilation);
}

} // namespace instr
