#include "subject.h"

#include "applied.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>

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
  Finder(Module &module, Unit &unit, const Feedback &feedback)
      : module(module), unit(unit), feedback(feedback) {}

  Error visit(Function &function) {
    auto sites = std::make_unique<FunctionSites>(function, unit);
    if (function.getName() == "main") {
      Expected<const fb_function *> other =
          feedback.findOtherMain(sites->identity, mainSourceOf(module, unit));
      if (other && *other)
        warnOfOtherProgram(*other);
      if (!other || *other)
        return other.takeError();
    }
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

    std::optional<Match> match = matchSites(*sites, *trained);
    if (match)
      match->renamed = renamed;
    const StringRef file = fb_function_identity(*trained)->position.file;
    if (match && !match->edited)
      knownFiles.insert(file);
    if (match && (!match->edited || !match->doubtful))
      accept(std::move(sites), *trained, std::move(match));
    else
      doubts.emplace_back(std::move(sites), *trained, std::move(match));
    return Error::success();
  }

  // Many programs have a main.c or a util.c. One at another path is taken for the trained one only
  // if some function in it is unchanged.
  Subjects finish() {
    for (auto &[sites, trained, match] : doubts) {
      const StringRef file = fb_function_identity(trained)->position.file;
      if (file == sites->identity.position.file || knownFiles.contains(file))
        accept(std::move(sites), trained, std::move(match));
      else if (sites->function.getName() == "main")
        warnOfOtherProgram(trained);
    }
    applied.write(module);
    return std::move(subjects);
  }

private:
  void accept(std::unique_ptr<FunctionSites> sites, const fb_function *trained,
              std::optional<Match> match) {
    const bool ran = fb_function_invocations(trained) > 0;
    applied.add(trained, match ? &*match : nullptr);
    if (!match && ran)
      warn(module, sites->identity.position.file,
           "'" + demangle(sites->identity.name) +
               "' no longer matches its feedback, and is optimised without it");
    // That its old self never ran says nothing of an edited function.
    if (match && (ran || !match->edited))
      subjects.push_back({std::move(sites), trained, std::move(*match)});
  }

  // Without positions or fingerprints, nothing else can be tied to a site.
  void takeEntryCount(const FunctionSites &sites, const fb_function *trained) {
    sites.function.setEntryCount(fb_function_invocations(trained));
    if (!std::exchange(toldOfForeign, true))
      warn(module, mainSourceOf(module, unit),
           "Open64 feedback has no source positions, so only its entry counts are used");
  }

  void warnOfOtherProgram(const fb_function *main) {
    warn(module, mainSourceOf(module, unit),
         Twine("the feedback is from another program: it does not know this file, and its 'main' "
               "is in ") +
             fb_function_identity(main)->position.file);
  }

  Module &module;
  Unit &unit;
  const Feedback &feedback;
  Subjects subjects;
  std::deque<std::tuple<std::unique_ptr<FunctionSites>, const fb_function *, std::optional<Match>>>
      doubts;
  DenseSet<StringRef> knownFiles; // As they were at training.
  Applied applied;
  bool toldOfForeign = false;
};

} // namespace

void warn(Module &module, const char *file, const Twine &message) {
  module.getContext().diagnose(DiagnosticInfoPGOProfile(file, "instr: " + message, DS_Warning));
}

Subjects findSubjects(Module &module, Unit &unit, const Feedback &feedback) {
  Finder finder(module, unit, feedback);
  bool failed = false;
  for (Function &function : module) {
    if (failed || !isProfiled(function)) {
      const Markers discarded(function, unit.source());
    } else if (Error error = finder.visit(function)) {
      module.getContext().emitError("instr: " + toString(std::move(error)));
      failed = true;
    }
  }
  return finder.finish();
}

} // namespace instr
