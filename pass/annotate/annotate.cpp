#include "annotate/annotate.h"

#include "annotate/cold_functions.h"
#include "annotate/leftovers.h"
#include "annotate/unseen_exits.h"
#include "annotate/weights.h"

#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ProfileSummary.h>

using namespace llvm;

namespace instr {
namespace {

void setSummary(Module &module, const fb_summary &summary) {
  SummaryEntryVector cutoffs;
  for (const fb_cutoff &cutoff : ArrayRef(summary.cutoffs, summary.cutoff_count))
    cutoffs.emplace_back(cutoff.share, cutoff.min_count, cutoff.block_count);
  ProfileSummary result(ProfileSummary::PSK_Instr, cutoffs, summary.total_count,
                        summary.max_block_count, summary.max_block_count, summary.max_invocations,
                        summary.block_count, summary.function_count);
  // setProfileSummary would make it an error for summaries to differ, and then objects that were
  // built from different feedback could not be linked under LTO.
  module.setModuleFlag(Module::Warning, "ProfileSummary", result.getMD(module.getContext()));
}

void setTemperature(const MatchedFunction &subject, const ProfileSummaryInfo &summary,
                    bool isCold) {
  Function &function = subject.function();
  if (summary.isHotCount(subject.match.invocations))
    function.addFnAttr(Attribute::InlineHint);
  else if (isCold && !function.hasFnAttribute(Attribute::Hot))
    function.addFnAttr(Attribute::Cold);
}

} // namespace

ProfileSummaryInfo &annotateSummary(Module &module, ModuleAnalysisManager &analyses,
                                    const ProfileLookup &feedback) {
  if (feedback.summary().total_count > 0)
    setSummary(module, feedback.summary());
  ProfileSummaryInfo &summary = analyses.getResult<ProfileSummaryAnalysis>(module);
  summary.refresh();
  return summary;
}

void annotateCounts(MatchedFunctions &subjects, const Options &options,
                    const ProfileSummaryInfo &summary) {
  for (MatchedFunction &subject : subjects) {
    subject.function().setEntryCount(subject.match.invocations);
    const bool isEndless = routeUnseenExits(*subject.sites, subject.match);
    setWeights(*subject.sites, subject.match);
    if (isEndless)
      fitEntryCount(*subject.sites, subject.match);
    threadKnownOutcomes(*subject.sites, subject.match);
  }
  const FunctionSet cold =
      findColdFunctions(subjects, summary, options.wants(Transform::Untrained));
  for (const MatchedFunction &subject : subjects) {
    setTemperature(subject, summary, cold.contains(&subject.function()));
    noteHotness(subject.function(), subject.match.hottestBlock(),
                summary.getOrCompHotCountThreshold());
  }
}

} // namespace instr
