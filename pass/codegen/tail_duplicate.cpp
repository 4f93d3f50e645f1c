// This is tail duplication, guided by counts. LLVM merges equal tails however hot they are, and
// then duplicates only two instructions, so an interpreter's handlers reach their dispatch through
// several jumps. This runs after register allocation and block placement, so it can disturb
// neither.
#include "codegen/tail_duplicate.h"

#include <llvm/Config/llvm-config.h>

#if LLVM_VERSION_MAJOR >= 21

#include "support/remark.h"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>

using namespace llvm;

namespace instr {
namespace {

constexpr unsigned MaxRunLength = 40; // Instructions.
// A jump whose count equals LLVM's hot threshold is worth copying this many instructions.
constexpr uint64_t HotRunLength = 32;
// The copy may itself end in a hot jump.
constexpr unsigned MaxRunsInARow = 2;

// CFI directives may be copied, because CFIInstrInserter repairs the frame information later.
bool canRepeat(const MachineInstr &instruction) {
  return instruction.isCFIInstruction() ||
         !(instruction.isNotDuplicable() || instruction.isInlineAsm() ||
           instruction.isConvergent() || instruction.isLabel());
}

// A sequence of basic blocks in which each but the last falls through to the next.
struct BlockRun {
  SmallVector<MachineBasicBlock *> blocks;
  unsigned length = 0;
};

std::optional<BlockRun> runFrom(MachineBasicBlock *block, const MachineBasicBlock &jumper) {
  BlockRun run;
  for (; block; block = block->getFallThrough(/*JumpToFallThrough=*/false)) {
    if (block == &jumper || block->isInlineAsmBrIndirectTarget())
      return std::nullopt;
    for (const MachineInstr &instruction : *block) {
      run.length += !instruction.isMetaInstruction();
      if (run.length > MaxRunLength || !canRepeat(instruction))
        return std::nullopt;
    }
    run.blocks.push_back(block);
  }
  return run;
}

// The terminator that a basic block would need if a copy of `to` were placed right after it.
struct Ending {
  MachineBasicBlock *to = nullptr;
  MachineBasicBlock *otherwise = nullptr; // Taken on `condition`.
  SmallVector<MachineOperand, 4> condition;
  uint64_t saved = 0; // How many taken jumps that would avoid.
};

class JumpRemover {
public:
  JumpRemover(MachineFunction &function, MachineCounts &counts, uint64_t hotCount)
      : function(function), target(*function.getSubtarget().getInstrInfo()), hotCount(hotCount),
        counts(counts) {}

  void run() {
    for (MachineBasicBlock *block : SmallVector<MachineBasicBlock *>(make_pointer_range(function)))
      for (unsigned i = 0; block && i < MaxRunsInARow; i++)
        block = extend(*block);
    if (removed == 0)
      return;
    eraseUnreachable();
    remark(function.getFunction().getEntryBlock().back(), "jumps",
           "{0} jumps that were taken an estimated {1} times are replaced by {2} instructions",
           removed, Times{saved}, copied);
  }

private:
  uint64_t countOf(MachineBasicBlock &from, MachineBasicBlock *to) {
    return from.getSuccProbability(find(from.successors(), to)).scale(counts[&from]);
  }

  // Each copy of a branch that goes both ways has to be learnt by the predictor. That pays only on
  // the way to an indirect jump.
  static bool splitsEvenBranch(const BlockRun &run) {
    const auto goesBothWays = [](const MachineBasicBlock *block) {
      const BranchProbability rare(1, 5);
      return block->succ_size() == 2 && block->getSuccProbability(block->succ_begin()) > rare &&
             block->getSuccProbability(block->succ_begin()) < rare.getCompl();
    };
    const MachineBasicBlock &last = *run.blocks.back();
    return (last.empty() || !last.back().isIndirectBranch()) && any_of(run.blocks, goesBothWays);
  }

  std::optional<Ending> betterEnding(MachineBasicBlock &block) {
    MachineBasicBlock *taken = nullptr;
    MachineBasicBlock *second = nullptr;
    SmallVector<MachineOperand, 4> condition;
    if (target.analyzeBranch(block, taken, second, condition) || !taken)
      return std::nullopt;
    if (condition.empty())
      return Ending{taken, nullptr, {}, counts[&block]};
    MachineBasicBlock *other = second ? second : block.getNextNode();
    if (other == taken || !block.isSuccessor(other))
      return std::nullopt;
    const uint64_t takenCount = countOf(block, taken);
    const uint64_t otherCount = countOf(block, other);
    if (takenCount <= otherCount)
      return Ending{other, taken, condition, second ? otherCount : 0};
    if (target.reverseBranchCondition(condition))
      return std::nullopt;
    return Ending{taken, other, condition, takenCount - (second ? 0 : otherCount)};
  }

  // Replaces the hot jump that ends `block` by a copy of its target. Returns the copy's last basic
  // block, or null if it made no copy.
  MachineBasicBlock *extend(MachineBasicBlock &block) {
    const std::optional<Ending> ending = counts[&block] ? betterEnding(block) : std::nullopt;
    const std::optional<BlockRun> run =
        ending && ending->saved ? runFrom(ending->to, block) : std::nullopt;
    if (!run || splitsEvenBranch(*run) ||
        share(ending->saved, hotCount) < share(run->length, HotRunLength))
      return nullptr;
    const DebugLoc location = block.findBranchDebugLoc();
    target.removeBranch(block);
    if (ending->otherwise)
      target.insertBranch(block, ending->otherwise, nullptr, ending->condition, location);
    MachineBasicBlock *last = &block;
    for (MachineBasicBlock *original : run->blocks)
      last = append(*last, *original);
    removed++;
    saved = SaturatingAdd(saved, ending->saved);
    copied += run->length;
    return last;
  }

  MachineBasicBlock *append(MachineBasicBlock &last, MachineBasicBlock &original) {
    MachineBasicBlock *copy = function.CreateMachineBasicBlock(original.getBasicBlock());
    function.insert(std::next(last.getIterator()), copy);
    for (const MachineInstr &instruction : original)
      target.duplicate(*copy, copy->end(), instruction);
    for (const auto &liveIn : original.liveins())
      copy->addLiveIn(liveIn);
    for (auto next = original.succ_begin(); next != original.succ_end(); ++next)
      copy->copySuccessor(&original, next);
    const uint64_t count = countOf(last, &original);
    counts[copy] = count;
    counts[&original] -= std::min(counts[&original], count);
    last.ReplaceUsesOfBlockWith(&original, copy);
    return copy;
  }

  void eraseUnreachable() {
    for (MachineBasicBlock &block : make_early_inc_range(drop_begin(function))) {
      if (!block.pred_empty() || block.hasAddressTaken() || !all_of(block, canRepeat))
        continue;
      while (!block.succ_empty())
        block.removeSuccessor(block.succ_begin());
      for (const MachineInstr &instruction : block)
        if (instruction.shouldUpdateAdditionalCallInfo())
          function.eraseAdditionalCallInfo(&instruction);
      block.eraseFromParent();
    }
  }

  MachineFunction &function;
  const TargetInstrInfo &target;
  const uint64_t hotCount;
  MachineCounts &counts;
  unsigned removed = 0;
  uint64_t saved = 0;
  unsigned copied = 0;
};

} // namespace

void removeJumps(MachineFunction &function, MachineCounts &counts, uint64_t hotCount) {
  JumpRemover(function, counts, hotCount).run();
}

} // namespace instr

#endif
