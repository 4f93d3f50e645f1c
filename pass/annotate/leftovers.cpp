#include "annotate/leftovers.h"

#include "support/remark.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/Module.h>

#include <cmath>

using namespace llvm;

namespace instr {
namespace {

constexpr StringLiteral HotCallsAttribute = "instr-hot-calls";

bool hasLoop(const Function &function) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
  FindFunctionBackedges(function, backEdges);
  return !backEdges.empty();
}

} // namespace

void noteHotness(Function &function, uint64_t hottestBlock, uint64_t hotCount) {
  const std::optional<Function::ProfileCount> calls = function.getEntryCount();
  if (!calls || hottestBlock < hotCount)
    return;
  const double needed = static_cast<double>(calls->getCount()) * share(hotCount, hottestBlock);
  function.addFnAttr(HotCallsAttribute, std::to_string(std::llround(std::ceil(needed))));
}

void keepLeftoversHot(Module &module) {
  CallGraph graph(module);
  for (auto cycle = scc_begin(&graph); !cycle.isAtEnd(); ++cycle)
    for (const CallGraphNode *node : *cycle) {
      Function *function = node->getFunction();
      if (!function || function->isDeclaration() || !function->getEntryCount())
        continue;
      const uint64_t calls = function->getFnAttributeAsParsedInteger(HotCallsAttribute);
      if (function->getEntryCount()->getCount() < calls && (cycle.hasCycle() || hasLoop(*function)))
        function->setEntryCount(calls);
    }
}

} // namespace instr
