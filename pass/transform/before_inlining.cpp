#include "transform/before_inlining.h"

#include "annotate/annotate.h"
#include "annotate/call_targets.h"
#include "annotate/context_clones.h"
#include "annotate/irreducible.h"
#include "support/pending.h"
#include "support/run_once_pass.h"
#include "support/warning.h"
#include "transform/arguments.h"
#include "transform/branch_or_select.h"
#include "transform/divisors.h"
#include "transform/fast_path_code.h"
#include "transform/joined_tests.h"
#include "transform/library_calls.h"
#include "transform/loop_hints.h"
#include "transform/prefetch.h"
#include "transform/shortcut.h"
#include "transform/steps.h"

using namespace llvm;

namespace instr {
namespace {

// The count from which a site is worth transforming. It is below LLVM's threshold for hot blocks,
// because a site in hot code may lie on only some of the paths through it.
uint64_t minCountOf(const ProfileSummaryInfo &summary) {
  return instr_least_worthwhile(summary.getOrCompHotCountThreshold());
}

class Transformer {
public:
  Transformer(const Module &module, const Options &options, uint64_t minCount)
      : options(options), constants(module), minCount(minCount) {}

  void transform(const MatchedFunction &subject) {
    const FunctionSites &sites = *subject.sites;
    const Match &match = subject.match;
    if (sites.function.hasOptSize() || sites.function.hasOptNone())
      return;
    transformConditions(sites, match);
    if (options.wants(Transform::Conditions) && matters(match.hottestBlock()))
      noteEvenBranches(sites.function);
    for (const auto &[site, loop, trips] : zip(sites.loops, match.loops, match.trips))
      if (loop && trips && matters(loop->counts[FB_ITERATE]))
        hintLoop(site, *trips, *loop, options);
    for (const auto &[site, record] : zip(sites.accesses, match.accesses))
      if (isHot(record) && options.wants(Transform::Prefetch))
        prefetchStride(site, *record);
    const RecordList samples = keepHottest(match.samples);
    const RecordList values = keepHottest(match.values);
    // Going backwards is cheaper, because splitting a block moves every instruction after the
    // split.
    for (const auto &[site, record] : zip(reverse(sites.samples), reverse(samples)))
      transformSample(site, record, match);
    for (const auto &[site, record] : zip(reverse(sites.values), reverse(values)))
      if (record && matters(record->counts[0]))
        transformValue(site, *record);
  }

  // Makes the changes that clone whole functions, which must wait until the markers are removed.
  void finish() {
    for (const auto &[function, choice] : arguments)
      specialiseArgument(*choice.first, *choice.second);
  }

private:
  bool matters(uint64_t count) const { return count >= minCount; }

  bool isHot(const fb_record *record) const {
    return record && record->entry_count > 0 && matters(record->counts[0]);
  }

  void transformConditions(const FunctionSites &sites, const Match &match) {
    for (const auto &[site, record] : zip(sites.conditions, match.conditions))
      if (record && record->counts[FB_SAMPLES] >= INSTR_LEAST_EVIDENCE &&
          matters(match.blocks[sites.blockNumbers.at(site.marker->anchor->getParent())]))
        chooseBranchOrSelect(site, *record, options);
  }

  void transformSample(const SampleSite &site, const fb_record *record, const Match &match) {
    switch (site.fact) {
    case SampleSite::ArgumentValue:
      if (auto *argument = cast<Argument>(site.subject);
          record && options.wants(Transform::Arguments) && matters(match.hottestBlock()) &&
          hasUsualValue(*argument, *record, constants))
        arguments[argument->getParent()] = {argument, record};
      break;
    case SampleSite::FirstBytes:
      if (isHot(record) && options.wants(Transform::Strings))
        specialiseComparison(*cast<CallInst>(site.subject), *record);
      break;
    case SampleSite::Wholeness:
      if (isHot(record) && options.wants(Transform::Divisors))
        specialiseRemainder(*cast<Instruction>(site.subject), *record);
      break;
    case SampleSite::Direction:
      if (isHot(record) && options.wants(Transform::Prefetch))
        prefetchNodes(*cast<LoadInst>(site.subject), *record);
      break;
    case SampleSite::UnitStep:
      if (isHot(record) && options.wants(Transform::Steps))
        guessStep(*cast<Instruction>(site.subject), *record);
      break;
    case SampleSite::Repeats:
      repeats[site.subject] = record;
      break;
    }
  }

  void transformValue(const ValueSite &site, const fb_record &record) {
    const bool divides = cast<Instruction>(site.operand->getUser())->isIntDivRem();
    if (divides && options.wants(Transform::Divisors))
      specialiseDivisor(site, record, repeats.lookup(site.operand->getUser()), constants);
    else if (!divides && options.wants(Transform::Sizes))
      specialiseSize(site, record);
  }

  const Options &options;
  const ProgramConstants constants;
  const uint64_t minCount;
  DenseMap<const Value *, const fb_record *> repeats; // By division.
  MapVector<Function *, std::pair<Argument *, const fb_record *>> arguments;
};

void markPending(Function &function, const Options &options) {
  for (const Transform transform :
       {Transform::Avx2, Transform::Scans, Transform::Loops, Transform::Registers,
        Transform::Branches, Transform::Branchless, Transform::Jumps, Transform::Alignment,
        Transform::Plt, Transform::Classes, Transform::Prefetch, Transform::Overlaps,
        Transform::Cmov, Transform::Conditions})
    if (options.wants(transform))
      setPending(function, transform);
  // A build that is measured would count or trace the fast paths as the program's own code.
  if (options.wants(Transform::Library) && options.createFolder.empty())
    setPending(function, Transform::Library);
}

} // namespace

void applyFeedback(Module &module, ModuleAnalysisManager &analyses, Compilation &compilation,
                   const ProfileLookup &feedback) {
  solveIrreducibleCounts();
  for (const std::string &warning : feedback.warnings)
    warn(module, nullptr, warning);
  const Options &options = compilation.options();
  const ProfileSummaryInfo &summary = annotateSummary(module, analyses, feedback);
  Transformer transformer(module, options, minCountOf(summary));
  MatchedFunctions subjects = matchFunctions(module, compilation, feedback);
  if (options.wants(Transform::Contexts))
    splitContexts(subjects, minCountOf(summary));
  annotateCallTargets(module, functionAnalyses(module, analyses), compilation, feedback, subjects);
  annotateCounts(subjects, options, summary);
  for (const MatchedFunction &subject : subjects)
    transformer.transform(subject);
  subjects.clear(); // This removes their markers.
  transformer.finish();
  relabelClones(module);
  announceCustomPrintf(module);
  // A function that never ran may have counts too, but `untrained` has made those up.
  for (Function &function : module)
    if (isForSpeed(function) && function.getSectionPrefix() != "unlikely")
      markPending(function, options);
}

} // namespace instr
