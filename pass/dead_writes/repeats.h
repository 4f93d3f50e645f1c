// Emits the checks for silent stores and redundant loads, which abi/trace_abi.h calls repeats.
#ifndef INSTR_DEAD_WRITES_REPEATS_H
#define INSTR_DEAD_WRITES_REPEATS_H

#include "dead_writes/frame.h"
#include "trace/accesses.h"

namespace instr {

inline instr_analysis repeatAnalysisOf(const Access &access) {
  return access.isWrite ? INSTR_SILENT_STORES : INSTR_REDUNDANT_LOADS;
}

class RepeatChecker {
public:
  explicit RepeatChecker(const CheckedFrame &frame) : frame(frame) {}

  // Emits the searches for the accesses' regions. It must come before any check.
  void findShadows(llvm::ArrayRef<Access> accesses);
  void check(const Access &access, uint32_t site);

private:
  // Where the shadow of an access is: `distance` bytes on from that of `offset` in `region`.
  struct Shadow {
    llvm::Value *region = nullptr;
    llvm::Value *offset = nullptr;
    int64_t distance = 0;
  };

  Shadow findShadow(const Access &access, llvm::Value *pointer) const;
  void checkInline(OwnBuilder &builder, const Access &access, uint32_t site);
  llvm::Value *inMemory(OwnBuilder &builder, llvm::Value *value);

  const CheckedFrame &frame;
  llvm::DenseMap<const llvm::Instruction *, Shadow> shadows;
  llvm::AllocaInst *scratch = nullptr;
};

} // namespace instr
#endif
