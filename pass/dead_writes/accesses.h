// Emits the code that updates the shadow memory, which notes each byte's unread write. Reads, and
// writes that kill no earlier write, are handled inline; the runtime handles the rest.
#ifndef INSTR_DEAD_WRITES_ACCESSES_H
#define INSTR_DEAD_WRITES_ACCESSES_H

#include "dead_writes/frame.h"
#include "dead_writes/repeats.h"
#include "trace/accesses.h"

#include <map>

namespace instr {

// What to add to the counters of a thread's state, by their offsets.
using AccessCounts = std::map<int64_t, uint64_t>;

class AccessChecker {
public:
  explicit AccessChecker(const CheckedFrame &frame);

  void beginLife(llvm::Value &variable, llvm::Instruction *position);
  // Must be given all of the function's accesses, in order, before any is checked.
  void prepare(llvm::ArrayRef<Access> accesses);
  void check(const Access &access);

  // A write that is checked inline is left for addCounts to count; the runtime counts the others.
  AccessCounts countsOf(const Access &access) const;
  void addCounts(const AccessCounts &amounts, llvm::Instruction *position) const;

private:
  void checkDeadWrites(const Access &access, uint32_t site);
  void checkInline(OwnBuilder &builder, const Access &access, llvm::Value *cell);

  const CheckedFrame &frame;
  Checking &checking;
  llvm::Function &function;
  const llvm::DataLayout &layout;
  const unsigned regionBits;
  RepeatChecker repeats;
};

} // namespace instr
#endif
