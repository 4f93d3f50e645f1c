// Emits the code that updates the shadow memory, which notes each byte's unread write. Reads, and
// writes that kill no earlier write, are handled inline; the runtime handles the rest.
#ifndef INSTR_DEAD_WRITES_ACCESSES_H
#define INSTR_DEAD_WRITES_ACCESSES_H

#include "dead_writes/frame.h"
#include "trace/accesses.h"

#include <array>

namespace instr {

using WriteCounts = std::array<uint64_t, INSTR_WRITE_COUNTERS>;

class AccessChecker {
public:
  explicit AccessChecker(const CheckedFrame &frame);

  void beginLife(llvm::Value &variable, llvm::Instruction *position);
  void check(const Access &access);

  // A write that is checked inline is left for addCounts to count; the runtime counts the others.
  bool needsCounting(const Access &access) const;
  void addCounts(const WriteCounts &amounts, llvm::Instruction *position) const;

private:
  void checkInline(OwnBuilder &builder, const Access &access, llvm::Value *cell);

  const CheckedFrame &frame;
  Checking &checking;
  llvm::Function &function;
  const llvm::DataLayout &layout;
  const unsigned regionBits;
};

} // namespace instr
#endif
