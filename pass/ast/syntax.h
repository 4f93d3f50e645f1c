// Facts about AST nodes that both the marking of sites and the mapping of regions go by.
#ifndef INSTR_AST_SYNTAX_H
#define INSTR_AST_SYNTAX_H

#include <clang/AST/Expr.h>

namespace instr {

// Clang expands a GNU case range that is narrower than this into single cases.
constexpr uint64_t WideRange = 64;

// Whether no code is emitted for the node's children.
bool isUnevaluated(const clang::Stmt *node, const clang::ASTContext &context);

struct LoopParts {
  const clang::Stmt *start = nullptr;
  const clang::Expr *test = nullptr;
  const clang::Stmt *body = nullptr;
  const clang::Stmt *subject = nullptr; // The loop's fingerprint is made from this.
  bool hasVariable = false;
};

// The result has no body if `node` is not a loop.
LoopParts partsOf(const clang::Stmt *node);

} // namespace instr
#endif
