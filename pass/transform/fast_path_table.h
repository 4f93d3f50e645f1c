// The library functions that have a fast path in pass/library/.
#ifndef INSTR_TRANSFORM_FAST_PATH_TABLE_H
#define INSTR_TRANSFORM_FAST_PATH_TABLE_H

#include <llvm/ADT/StringRef.h>

namespace instr {

struct LibraryFastPath {
  enum Condition : uint8_t {
    Always,
    SignOnly,     // It gives only the sign of the library's result.
    ConstantText, // The second argument must be a short string literal.
    Comparator,   // The last argument must be a function that can be inlined, whose calls count.
  };
  // A fast path that saves this much is a function, which all its calls share.
  static constexpr unsigned SharedSaving = 128;

  llvm::StringRef symbol;
  llvm::StringRef name; // That of the C function, after "fast_".
  unsigned saving;      // Roughly, in cycles. The more a call saves, the less often it need run.
  Condition condition = Always;
};

// Returns null if the function has none.
const LibraryFastPath *fastPathOf(llvm::StringRef symbol);

} // namespace instr
#endif
