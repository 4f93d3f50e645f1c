#include "instrument/second_round.h"

#include "support/edge_insertion.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace instr {
namespace {

void instrumentFunction(const FunctionSites &sites, InstrumentationState &training) {
  const auto number = static_cast<uint32_t>(training.functions.size());
  SourceFunction &result = training.functions.emplace_back(sites, *training.compilation);
  // The probes go into code that has been inlined, but must not be attributed to its inline stack.
  result.hasLocations = false;
  const auto count = [&](Instruction *position) {
    const uint32_t slot = result.sums.inputCount();
    insertProbe(training.addProbe({Probe::Flow, number, slot, slot}), nullptr, position);
    return result.sums.newInput();
  };

  std::vector<Term> starts;
  for (const BlockSite &site : sites.blocks) {
    if (site.block && site.block->isEntryBlock())
      starts.push_back(count(&*site.block->getFirstNonPHIOrDbgOrAlloca()));
    else
      starts.push_back(site.block ? count(&*site.block->getFirstInsertionPt()) : 0);
  }
  for (const auto &[id, site] : enumerate(sites.blocks)) {
    Record &record = result.records.at(FB_BLOCK, id);
    Instruction *terminator = site.block ? site.block->getTerminator() : nullptr;
    SmallVector<Term> ways;
    for (const auto &[i, next] : enumerate(site.successors)) {
      // Some edges cannot be split to hold a probe. An indirect edge or one from the unwinder gets
      // its target's count, and an unwind edge gets the calls that did not return.
      if (!terminator || isa<IndirectBrInst>(terminator))
        ways.push_back(starts[next]);
      else if (!sites.blocks[next].block)
        ways.push_back(result.sums.sum({starts[id], -ways[0]}));
      else
        ways.push_back(count(positionOnEdge(*terminator, i)));
      record.entries[i].count = ways.back();
    }
    record.counts = {terminator ? starts[id] : result.sums.sum(ways)};
  }
}

} // namespace

void instrumentSecondRound(Module &module, InstrumentationState &training) {
  // This round's functions are recorded under the names that they have now.
  training.compilation->trainedNames.clear();
  for (Function &function : module)
    if (isProfiled(function) && !function.isDeclarationForLinker())
      instrumentFunction(FunctionSites(function, *training.compilation, FunctionSites::Late{}),
                         training);
}

} // namespace instr
