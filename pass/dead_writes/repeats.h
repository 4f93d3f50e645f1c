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

  // The caller counts the bytes of an access that is checked inline; the runtime counts the others.
  static bool isInline(const Access &access);
  void check(const Access &access, uint32_t site);

private:
  void checkInline(OwnBuilder &builder, const Access &access, uint32_t site);
  llvm::Value *inMemory(OwnBuilder &builder, llvm::Value *value);

  const CheckedFrame &frame;
  llvm::AllocaInst *scratch = nullptr;
};

} // namespace instr
#endif
