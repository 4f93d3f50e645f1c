// Promotion knows a target by the MD5 hash of a label, which it takes from the function's
// PGOFuncName metadata or else from its name. A caller knows only what training recorded, so every
// function is labelled as it was in training: by its trained name and, if it is static, by its
// trained translation unit. ThinLTO imports a static function by the hash of "MODULE;NAME", so
// labels take that form, and a module that is compiled for LTO is renamed to fit.
#include "annotate/call_targets.h"

#include "support/hash.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/ProfileData/InstrProf.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/CallPromotionUtils.h>

using namespace llvm;

namespace instr {
namespace {

// As many as LLVM's own profiles keep for a call.
constexpr uint32_t MaxTargets = 3;

// The folders are hashed, because the optimised build may have asked to keep them out of its
// objects. The file's name stays, because it becomes a symbol.
std::string moduleLabel(StringRef trainedSource) {
  return utohexstr(Hash().add(trainedSource).value()) + "/" +
         sys::path::filename(trainedSource).str();
}

void setLabel(Function &function, StringRef label) {
  function.setMetadata(getPGOFuncNameMetadataName(), nullptr);
  createPGOFuncNameMetadata(function, label);
}

// Once such a function is inlined, __builtin_constant_p can say yes where it said no.
bool asksIfConstant(const Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call && call->getIntrinsicID() == Intrinsic::is_constant;
  });
}

// An LTO link promotes without the checks in this file. It would inline an always_inline function
// into a caller that lacks its processor features, and it would turn a call with the wrong calling
// convention into unreachable code.
bool suitsAnyCaller(const Function &function) {
  return !function.hasFnAttribute(Attribute::AlwaysInline) &&
         function.getCallingConv() == CallingConv::C && !asksIfConstant(function);
}

class TargetAnnotator {
public:
  TargetAnnotator(Module &module, FunctionAnalysisManager &analyses, Compilation &compilation,
                  const ProfileLookup &feedback)
      : module(module), analyses(analyses), compilation(compilation), feedback(feedback) {}

  void run(const MatchedFunctions &subjects) {
    findOwnSource(subjects);
    labelFunctions(subjects);
    for (const MatchedFunction &subject : subjects)
      for (const auto &[site, record] : zip(subject.sites->icalls, subject.match.icalls))
        if (record)
          setTargets(*site.call, *record);
  }

private:
  // The trained translation unit that `path` most likely names, or "". Feedback may have a target's
  // file as it was spelled on the command line, which can fit several; this one's is preferred.
  StringRef trainedSourceOf(StringRef path) {
    const auto [known, isNew] = trainedSources.try_emplace(path);
    const auto rank = [&](StringRef source) {
      return std::tuple(sharedSuffix(source, path), source == path, source == ownSource,
                        -pathDepth(source));
    };
    if (isNew)
      for (const StringRef source : feedback.sources())
        if (sharedSuffix(source, path) > 0 && rank(source) > rank(known->second))
          known->second = source;
    return known->second;
  }

  void findOwnSource(const MatchedFunctions &subjects) {
    // Nothing else needs the list of sources, which can be long.
    if (none_of(module, [](const Function &function) {
          return function.hasLocalLinkage() && function.hasAddressTaken();
        }))
      return;
    const char *mainSource = mainSourceOf(module, compilation);
    ownSource = trainedSourceOf(mainSource);
    // The file's functions know better if it was renamed, or was trained in several copies of the
    // tree. The one that ran most often decides.
    uint64_t most = 0;
    const unsigned nearness = sharedSuffix(ownSource, mainSource);
    for (const MatchedFunction &subject : subjects) {
      const StringRef file = fb_function_identity(subject.trained)->position.file;
      if (subject.sites->identity.position.file == mainSource && subject.match.invocations > most &&
          sharedSuffix(file, mainSource) >= nearness) {
        ownSource = trainedSourceOf(file);
        most = subject.match.invocations;
      }
    }
    trainedSources.clear();
    if (compilation.mayFeedLto && !ownSource.empty())
      module.setSourceFileName(moduleLabel(ownSource));
  }

  void labelFunctions(const MatchedFunctions &subjects) {
    DenseMap<const Function *, StringRef> renamed;
    for (const MatchedFunction &subject : subjects)
      if (subject.match.renamed)
        renamed[&subject.function()] = fb_function_identity(subject.trained)->name;
    const std::string ownLabel =
        moduleLabel(ownSource.empty() ? mainSourceOf(module, compilation) : ownSource);

    for (Function &function : module) {
      if (function.isDeclaration())
        continue;
      const bool isLocal = function.hasLocalLinkage();
      StringRef name = renamed.lookup(&function);
      if (name.empty() || (isLocal && !function.hasAddressTaken()))
        name = compilation.trainedNameOf(linkageNameOf(function, compilation));
      std::string label = isLocal ? ownLabel + ";" + name.str() : name.str();
      byLabel[label] = &function;
      // No other module asks for this label.
      if (!suitsAnyCaller(function))
        label += ";only in " + ownLabel;
      ids[&function] = MD5Hash(label);
      setLabel(function, label);
    }
  }

  bool canInline(Function &target, const Function &caller) const {
    return analyses.getResult<TargetIRAnalysis>(target).areInlineCompatible(&caller, &target) &&
           AttributeFuncs::areInlineCompatible(caller, target);
  }

  // The inliner checks processor features and how they pass vectors, except under always_inline.
  bool canCallDirectly(const CallBase &call, Function &target) const {
    return call.getCallingConv() == target.getCallingConv() && isLegalToPromote(call, &target) &&
           !asksIfConstant(target) &&
           (!target.hasFnAttribute(Attribute::AlwaysInline) ||
            canInline(target, *call.getCaller()));
  }

  void setTargets(CallBase &call, const fb_record &record) {
    SmallVector<InstrProfValueData, MaxTargets> targets;
    for (const fb_entry &entry : entriesOf(record).take_front(MaxTargets)) {
      const std::string label =
          *entry.file ? moduleLabel(trainedSourceOf(entry.file)) + ";" + entry.name : entry.name;
      Function *target = byLabel.lookup(label);
      if (target ? !canCallDirectly(call, *target) : call.getCallingConv() != CallingConv::C)
        continue;
      // In a `flatten` function every call is always_inline, and a promoted call would inherit
      // that.
      if (!target || !canInline(*target, *call.getCaller()))
        call.removeFnAttr(Attribute::AlwaysInline);
      targets.push_back({target ? ids.at(target) : MD5Hash(label), entry.count});
    }
    if (!targets.empty())
      annotateValueSite(module, call, targets, record.counts[0], IPVK_IndirectCallTarget,
                        MaxTargets);
  }

  Module &module;
  FunctionAnalysisManager &analyses;
  Compilation &compilation;
  const ProfileLookup &feedback;
  StringRef ownSource; // This translation unit's path in training, or "".
  StringMap<StringRef> trainedSources;
  StringMap<Function *> byLabel;
  DenseMap<const Function *, uint64_t> ids;
};

} // namespace

void annotateCallTargets(Module &module, FunctionAnalysisManager &analyses,
                         Compilation &compilation, const ProfileLookup &feedback,
                         const MatchedFunctions &subjects) {
  TargetAnnotator(module, analyses, compilation, feedback).run(subjects);
}

// A clone is local, and comes after its original. Its name alone would not do as its label, because
// promotion also knows `f.clone` as `f`.
void relabelClones(Module &module) {
  SmallPtrSet<const MDNode *, 32> seen;
  for (Function &function : module) {
    const MDNode *label = getPGOFuncNameMetadata(function);
    const bool hasOwnLabel = label && seen.insert(label).second;
    if (!hasOwnLabel && function.hasLocalLinkage())
      setLabel(function, ("clone;" + function.getName()).str());
  }
}

} // namespace instr
