#include "match/matched_function.h"

#include "match/applied_section.h"
#include "match/renumber.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace instr {
namespace {

// With fewer sites, two functions can look alike by chance.
constexpr size_t MinDistinctiveSites = 2;

bool isDistinctive(const FunctionSites &sites) {
  const size_t decisions = sites.conditions.size() + sites.loops.size() + sites.switches.size();
  return decisions > 0 && decisions + sites.calls.size() >= MinDistinctiveSites;
}

class Finder {
public:
  Finder(Module &module, Compilation &compilation, const ProfileLookup &feedback)
      : module(module), compilation(compilation), feedback(feedback) {}

  Error visit(Function &function) {
    auto sites = std::make_unique<FunctionSites>(function, compilation);
    if (sites->identity.name == Compilation::NewFunction)
      return Error::success();
    Expected<const fb_function *> trained = feedback.find(sites->identity);
    const bool renamed = trained && !*trained && isDistinctive(*sites);
    if (renamed)
      trained = feedback.findRenamed(sites->identity, module);
    if (!trained || !*trained)
      return trained.takeError();

    if (isForeign(*trained)) {
      takeEntryCount(*sites, *trained);
      return Error::success();
    }

    undoVariableRenaming(*sites, *trained, compilation.source());
    std::optional<Match> match = matchSites(*sites, feedback.withTwins(*trained, sites->identity));
    if (match)
      match->renamed = renamed || sites->identity.name != linkageNameOf(function, compilation);
    const StringRef file = fb_function_identity(*trained)->position.file;
    if (match && !match->edited)
      knownFiles.insert(file);
    if (match && !match->edited && !match->doubtful)
      provenFiles.insert(file);
    if (match && (!match->edited || !match->doubtful))
      accept(std::move(sites), *trained, std::move(match));
    else
      doubts.emplace_back(std::move(sites), *trained, std::move(match));
    return Error::success();
  }

  // Decides on the functions that have little but their name in common with a trained one. Many
  // programs have a main.c or a util.c, so a file at another path counts as the trained file only
  // if some function in it is unchanged.
  MatchedFunctions finish() {
    for (auto &[sites, trained, match] : doubts) {
      const StringRef file = fb_function_identity(trained)->position.file;
      if (file == sites->identity.position.file || knownFiles.contains(file))
        accept(std::move(sites), trained, std::move(match));
    }
    applied.write(module);
    return std::move(subjects);
  }

private:
  void accept(std::unique_ptr<FunctionSites> sites, const fb_function *trained,
              std::optional<Match> match) {
    const bool ran = (match ? match->invocations : fb_function_invocations(trained)) > 0;
    if (match)
      for (const fb_function *part : match->parts)
        applied.add(part, &*match);
    else
      applied.add(trained, nullptr);
    if (!match && ran && isSurelyTheSame(*sites, trained))
      warn(module, sites->identity.position.file,
           "'" + demangle(linkageNameOf(sites->function, compilation)) +
               "' no longer matches its feedback, and is optimised without it");
    // Without weights, a low count would make a function look cold even if it has a hot loop.
    if (const uint64_t calls = fb_function_invocations(trained);
        !match && isLean(trained) && ran && calls >= instr_hot_count(&feedback.summary()))
      sites->function.setEntryCount(calls);
    // An edited function that never ran in training may well run now, so it is treated as new.
    if (match && (ran || !match->edited))
      subjects.push_back({std::move(sites), trained, std::move(*match)});
  }

  // Open64's feedback has no positions or fingerprints, so its other counts cannot be tied to
  // sites.
  void takeEntryCount(const FunctionSites &sites, const fb_function *trained) {
    sites.function.setEntryCount(fb_function_invocations(trained));
    if (!std::exchange(toldOfForeign, true))
      warn(module, mainSourceOf(module, compilation),
           "Open64 feedback has no source positions, so only its entry counts are used");
  }

  // A build may hold programs that training did not cover, such as generators, tests and the probes
  // of a build system. Their files can have a trained file's name, or for a probe its very path,
  // and each has its own `main`. None of that is a change worth a warning.
  bool isSurelyTheSame(const FunctionSites &sites, const fb_function *trained) const {
    const StringRef file = fb_function_identity(trained)->position.file;
    if (sites.function.getName() == "main" || sys::path::stem(file) == "conftest")
      return false;
    return file == sites.identity.position.file ||
           (provenFiles.contains(file) && !sys::fs::exists(file));
  }

  Module &module;
  Compilation &compilation;
  const ProfileLookup &feedback;
  MatchedFunctions subjects;
  std::deque<std::tuple<std::unique_ptr<FunctionSites>, const fb_function *, std::optional<Match>>>
      doubts;
  DenseSet<StringRef> knownFiles;  // The trained paths of files that have an unchanged function.
  DenseSet<StringRef> provenFiles; // Those where that function has a branch, a loop or a switch.
  AppliedSection applied;
  bool toldOfForeign = false;
};

} // namespace

MatchedFunctions matchFunctions(Module &module, Compilation &compilation,
                                const ProfileLookup &feedback) {
  Finder finder(module, compilation, feedback);
  bool failed = false;
  const auto check = [&](Error error) {
    failed = static_cast<bool>(error);
    if (failed)
      reportError(module, std::move(error));
  };
  check(findTrainedNames(module, compilation, feedback));
  for (Function &function : module) {
    if (failed || !isProfiled(function)) {
      const Markers discarded(function, compilation.source());
    } else {
      check(finder.visit(function));
    }
  }
  return finder.finish();
}

} // namespace instr
