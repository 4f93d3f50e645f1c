#ifndef INSTR_AST_FINGERPRINT_H
#define INSTR_AST_FINGERPRINT_H

#include <llvm/ADT/DenseMap.h>

#include <cstdint>

namespace clang {
class Decl;
class Stmt;
} // namespace clang

namespace instr {

// Hashes of what a piece of code says: its operators, names and numbers. Layout, parentheses,
// implicit conversions and Clang's version make no difference. Feedback stores both.
struct Fingerprint {
  uint64_t named = 0;
  uint64_t nameless = 0; // Parameters and local variables count by their position, not their name.
};

class Fingerprinter {
public:
  // Accepts null.
  Fingerprint of(const clang::Stmt *code);

private:
  uint64_t positionOf(const clang::Decl *variable);

  llvm::DenseMap<const clang::Decl *, uint32_t> localPositions;
};

} // namespace instr
#endif
