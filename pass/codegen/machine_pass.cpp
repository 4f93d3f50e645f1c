#include "codegen/machine_pass.h"

#include <llvm/Config/llvm-config.h>

#if LLVM_VERSION_MAJOR >= 21

#include "codegen/conditional_moves.h"
#include "codegen/counted_pass.h"
#include "codegen/tail_duplicate.h"
#include "support/pending.h"
#include "support/remark.h"

#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace instr {
namespace {

constexpr uint64_t FetchSize = 64;
constexpr unsigned MaxPadding = 24;

// The processor fetches up to the end of a cache line, so a jump to a line's last bytes wastes most
// of a fetch. Only basic blocks that nothing falls into are aligned, so the padding never runs.
void alignTargets(MachineFunction &function, const MachineCounts &counts, uint64_t hotCount) {
  const auto isHot = [&](const MachineBasicBlock &block) {
    return counts.lookup(&block) >= std::max<uint64_t>(hotCount, 1);
  };
  unsigned aligned = isHot(function.front());
  if (aligned)
    function.ensureAlignment(Align(FetchSize));
  for (MachineBasicBlock &block : drop_begin(function))
    if (isHot(block) && block.getAlignment() < FetchSize &&
        !block.getPrevNode()->canFallThrough()) {
      block.setAlignment(Align(FetchSize), MaxPadding);
      aligned++;
    }
  if (aligned)
    remark(function.getFunction().getEntryBlock().back(), "alignment",
           "{0} places with an estimated {1} jumps or more keep clear of a line's end", aligned,
           Times{hotCount});
}

class MachinePass : public CountedPass {
public:
  MachinePass() : CountedPass(id) {}

  bool runOnMachineFunction(MachineFunction &function) override {
    const bool jumps = isPending(function.getFunction(), Transform::Jumps);
    // A program that puts functions in its own section may rely on the distances between them.
    const bool alignment = isPending(function.getFunction(), Transform::Alignment) &&
                           !function.getFunction().hasSection();
    if ((!jumps && !alignment) || function.shouldSplitStack())
      return false;
    const MachineBlockFrequencyInfo &estimates = frequencies();
    MachineCounts counts;
    for (const MachineBasicBlock &block : function)
      counts[&block] = estimates.getBlockProfileCount(&block).value_or(0);
    if (jumps)
      removeJumps(function, counts, hotCount());
    if (alignment)
      alignTargets(function, counts, hotCount());
    return true;
  }

private:
  static inline char id = 0;
};

} // namespace

void addMachinePasses(const TargetMachine &machine, TargetPassConfig &passes) {
  if (const Triple &triple = machine.getTargetTriple();
      triple.isX86() && triple.isOSBinFormatELF()) {
    passes.insertPass(&FinalizeISelID, createKeepMovesPass());
    passes.insertPass(&MachineBlockPlacementID, new MachinePass);
  }
}

} // namespace instr

#endif
