#include "annotate.h"

#include "match.h"
#include "specialise.h"
#include "weights.h"

#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ProfileSummary.h>
#include <llvm/ProfileData/InstrProf.h>

using namespace llvm;

namespace instr {
namespace {

// As many as LLVM's own profiles keep for a call.
constexpr uint32_t MaxTargets = 3;

void warn(Module &module, const char *file, const Twine &message) {
  module.getContext().diagnose(DiagnosticInfoPGOProfile(file, "instr: " + message, DS_Warning));
}

void setSummary(Module &module, const fb_summary &summary) {
  SummaryEntryVector cutoffs;
  for (const fb_cutoff &cutoff : ArrayRef(summary.cutoffs, summary.cutoff_count))
    cutoffs.emplace_back(cutoff.share, cutoff.min_count, cutoff.block_count);
  ProfileSummary result(ProfileSummary::PSK_Instr, cutoffs, summary.total_count,
                        summary.max_block_count, summary.max_block_count, summary.max_invocations,
                        summary.block_count, summary.function_count);
  module.setProfileSummary(result.getMD(module.getContext()), ProfileSummary::PSK_Instr);
}

// The number by which LLVM's indirect-call promotion knows a target, here or in an LTO link.
uint64_t targetId(const Module &module, const fb_entry &target) {
  if (!*target.file)
    return MD5Hash(target.name);
  const Function *local = module.getFunction(target.name);
  if (local && local->hasLocalLinkage() && sharedSuffix(target.file, module.getSourceFileName()))
    return MD5Hash(getIRPGOFuncName(*local));
  return MD5Hash((Twine(target.file) + ";" + target.name).str());
}

void setTargets(CallBase &call, const fb_record &record) {
  SmallVector<InstrProfValueData, MaxTargets> targets;
  for (const fb_entry &entry : entriesOf(record).take_front(MaxTargets))
    targets.push_back({targetId(*call.getModule(), entry), entry.count});
  if (!targets.empty())
    annotateValueSite(*call.getModule(), call, targets, record.counts[0], IPVK_IndirectCallTarget,
                      MaxTargets);
}

void setTemperature(Function &function, const Match &match, const ProfileSummaryInfo &summary) {
  function.setEntryCount(match.invocations);
  if (summary.isHotCount(match.invocations))
    function.addFnAttr(Attribute::InlineHint);
  else if (summary.isColdCount(match.hottestBlock()) && !function.hasFnAttribute(Attribute::Hot))
    function.addFnAttr(Attribute::Cold);
}

Error annotateFunction(Function &function, const ProfileSummaryInfo &summary, Unit &unit,
                       const Feedback &feedback) {
  const FunctionSites sites(function, unit);
  Expected<const fb_function *> trained = feedback.find(sites.identity);
  if (!trained || !*trained)
    return trained.takeError();
  const std::optional<Match> match = matchSites(sites, *trained);
  if (!match) {
    if (fb_function_invocations(*trained) > 0)
      warn(*function.getParent(), sites.identity.position.file,
           "'" + demangle(sites.identity.name) +
               "' no longer matches its feedback, and is optimised without it");
    return Error::success();
  }

  setTemperature(function, *match, summary);
  setWeights(sites, *match);
  for (const auto &[site, record] : zip(sites.icalls, match->icalls))
    if (record)
      setTargets(*site.call, *record);
  if (!function.hasOptSize() && !function.hasOptNone())
    for (const auto &[site, record] : zip(sites.values, match->values))
      if (record && summary.isHotCount(record->counts[0]))
        specialise(site, *record);
  return Error::success();
}

} // namespace

void annotateModule(Module &module, ModuleAnalysisManager &analyses, Unit &unit,
                    const Feedback &feedback) {
  for (const std::string &warning : feedback.warnings)
    warn(module, nullptr, warning);
  setSummary(module, feedback.summary());
  ProfileSummaryInfo &summary = analyses.getResult<ProfileSummaryAnalysis>(module);
  summary.refresh();

  bool failed = false;
  for (Function &function : module) {
    if (failed || !isProfiled(function)) {
      const Markers discarded(function, unit.source());
    } else if (Error error = annotateFunction(function, summary, unit, feedback)) {
      module.getContext().emitError("instr: " + toString(std::move(error)));
      failed = true;
    }
    // ThinLTO renames static functions, and then finds call targets by this.
    if (!function.isDeclaration() && function.hasLocalLinkage() && function.hasAddressTaken())
      createPGOFuncNameMetadata(function, getIRPGOFuncName(function));
  }
}

} // namespace instr
