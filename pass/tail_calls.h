#ifndef INSTR_TAIL_CALLS_H
#define INSTR_TAIL_CALLS_H

#include "returning.h"
#include "training.h"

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
CallSet preserveTailCalls(llvm::Module &module, Training &training, const Returning &returning);

} // namespace instr
#endif
