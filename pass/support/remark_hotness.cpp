#include "support/remark_hotness.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Remarks/RemarkStreamer.h>

using namespace llvm;

namespace instr {

void spareLoopPassesHotness(PassBuilder &builder) {
  PassInstrumentationCallbacks *callbacks = builder.getPassInstrumentationCallbacks();
  if (!callbacks)
    return;
  LLVMContext *turnedOff = nullptr;
  callbacks->registerBeforeNonSkippedPassCallback([turnedOff](StringRef, Any unit) mutable {
    const auto *loop = any_cast<const Loop *>(&unit);
    if (turnedOff && !loop) {
      std::exchange(turnedOff, nullptr)->setDiagnosticsHotnessRequested(true);
    } else if (!turnedOff && loop) {
      LLVMContext &context = (*loop)->getHeader()->getContext();
      remarks::RemarkStreamer *file = context.getMainRemarkStreamer();
      if (context.getDiagnosticsHotnessRequested() && file && !file->matchesFilter("licm")) {
        context.setDiagnosticsHotnessRequested(false);
        turnedOff = &context;
      }
    }
  });
}

} // namespace instr
