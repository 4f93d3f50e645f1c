#ifndef INSTR_LOWER_TAIL_CALLS_H
#define INSTR_LOWER_TAIL_CALLS_H

#include "instrument/instrumentation_state.h"
#include "support/may_not_return.h"

namespace instr {

// The calls that must remain tail calls.
class CallSet {
public:
  void insert(const llvm::Instruction *call, bool mayStop) {
    calls.insert(call);
    if (mayStop)
      stoppingCallers.insert(call->getFunction());
  }
  bool contains(const llvm::Instruction *call) const { return calls.contains(call); }
  // Whether `caller` makes one that may not return.
  bool mayStopIn(const llvm::Function &caller) const { return stoppingCallers.contains(&caller); }

private:
  llvm::DenseSet<const llvm::Instruction *> calls;
  llvm::DenseSet<const llvm::Function *> stoppingCallers;
};

// Moves the probes that follow a tail call to before it, wherever the program may rely on that call
// using no stack. Returns those calls. Nothing may be inserted after them.
CallSet preserveTailCalls(llvm::Module &module, InstrumentationState &training,
                          const MayNotReturn &returning);

} // namespace instr
#endif
