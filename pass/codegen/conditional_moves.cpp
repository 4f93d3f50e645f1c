#include "codegen/conditional_moves.h"

#include <llvm/Config/llvm-config.h>

#if LLVM_VERSION_MAJOR >= 21

#include "codegen/counted_pass.h"
#include "support/pending.h"
#include "support/remark.h"

#include <llvm/CodeGen/TargetInstrInfo.h>

using namespace llvm;

namespace instr {
namespace {

class KeepMovesPass : public CountedPass {
public:
  KeepMovesPass() : CountedPass(id) {}

  bool runOnMachineFunction(MachineFunction &function) override {
    if (!isPending(function.getFunction(), Transform::Cmov))
      return false;
    // LLVM does not install the header with the opcodes of x86.
    const TargetInstrInfo &target = *function.getSubtarget().getInstrInfo();
    SmallVector<MachineInstr *> moves;
    for (MachineBasicBlock &block : function)
      for (MachineInstr &each : block)
        if (target.getName(each.getOpcode()).starts_with("CMOV") &&
            !each.getFlag(MachineInstr::Unpredictable))
          moves.push_back(&each);
    if (moves.empty())
      return false;
    const MachineBlockFrequencyInfo &counts = frequencies();
    size_t hot = 0;
    for (MachineInstr *move : moves) {
      move->setFlag(MachineInstr::Unpredictable);
      hot += counts.getBlockProfileCount(move->getParent()).value_or(0) >= hotCount();
    }
    if (hot)
      remark(
          function.getFunction().getEntryBlock().back(), "cmov",
          "{0} conditional moves that ran an estimated {1} times or more may not become branches",
          hot, Times{hotCount()});
    return true;
  }

private:
  static inline char id = 0;
};

} // namespace

Pass *createKeepMovesPass() {
  return new KeepMovesPass;
}

} // namespace instr

#endif
