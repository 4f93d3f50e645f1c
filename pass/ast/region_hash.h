// The hash by which Clang tells whether a function's front-end profile is out of date. This is its
// third version, which Clang uses for indexed profiles of versions 6 to 12.
#ifndef INSTR_AST_REGION_HASH_H
#define INSTR_AST_REGION_HASH_H

#include <clang/AST/Stmt.h>
#include <llvm/ADT/SmallVector.h>

namespace instr {

class RegionHash {
public:
  // Whether Clang gives this node a region counter.
  static bool hasCounter(const clang::Stmt *node);

  // Call these in the order of a RecursiveASTVisitor. `parent` may be null.
  void enter(const clang::Stmt *node, const clang::Stmt *parent);
  void leave(const clang::Stmt *node);
  uint64_t value() const;

private:
  llvm::SmallVector<uint8_t, 64> codes;
};

} // namespace instr
#endif
