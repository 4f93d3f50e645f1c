// Accounts for the reads and writes that a call makes in uninstrumented ("foreign") code.
#ifndef INSTR_DEAD_WRITES_CALLS_H
#define INSTR_DEAD_WRITES_CALLS_H

#include "dead_writes/frame.h"
#include "dead_writes/models.h"

namespace instr {

// Starts a new epoch: all earlier writes that other code could have read now count as read.
void forgetWrites(llvm::Instruction *position);

class CallChecker {
public:
  explicit CallChecker(const CheckedFrame &frame)
      : frame(frame), checking(frame.checking), function(frame.function) {}

  std::optional<Model> modelOf(const llvm::CallBase &call) const;
  void surround(llvm::CallBase &call, bool isTailCall);
  void forgetIfForeign(llvm::Instruction *position) const;
  void addEffect(llvm::Instruction *position, instr_effect kind, uint32_t site,
                 llvm::SmallVector<llvm::Value *, 3> operands = {}) const;

private:
  llvm::Value *calleeWasForeign(OwnBuilder &builder) const;
  void applyModel(llvm::CallBase &call, uint32_t site, const Model &model);

  const CheckedFrame &frame;
  Checking &checking;
  llvm::Function &function;
};

} // namespace instr
#endif
