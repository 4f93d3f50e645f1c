#include "annotate/second_round.h"

#include "annotate/weights.h"
#include "match/match.h"
#include "support/remark.h"
#include "support/warning.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace instr {

void annotateSecondRound(Module &module, Compilation &compilation, const ProfileLookup &feedback) {
  for (Function &function : module) {
    if (!isProfiled(function) || !function.getEntryCount())
      continue;
    // The second round stores no keys, so it cannot tell a renumbered function from its siblings.
    // The parts of a coroutine are named after it, with a suffix.
    if (compilation.trainedNames.contains(function.getName()) ||
        compilation.trainedNames.contains(function.getName().rsplit('.').first))
      continue;
    const FunctionSites sites(function, compilation, FunctionSites::Late{});
    Expected<const fb_function *> trained = feedback.find(sites.identity);
    if (!trained) {
      reportError(module, trained.takeError());
      return;
    }
    // Code that has changed since the second round keeps the weights of the first.
    if (!*trained || !hasChecksum(*trained, sites.identity.checksum))
      continue;
    if (const std::optional<Match> match = matchSites(sites, *trained);
        match && match->invocations) {
      remark(function.getEntryBlock().back(), "late", "weights from the second round's {0} calls",
             match->invocations);
      function.setEntryCount(match->invocations);
      for (const auto &[site, edges] : zip(sites.blocks, match->edges))
        if (site.block && edges.size() > 1)
          setCounts(*site.block->getTerminator(), edges);
    }
  }
}

} // namespace instr
