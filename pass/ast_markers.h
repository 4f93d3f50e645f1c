// Builds the AST of the markers that source_sites.h describes.
#ifndef INSTR_AST_MARKERS_H
#define INSTR_AST_MARKERS_H

#include <clang/AST/ASTContext.h>

namespace instr {

// The truth of `condition`, as a marked bool.
clang::Expr *markCondition(clang::ASTContext &context, clang::Expr *condition, uint64_t key);

// `selector`, marked, with its own integer or enumeration type.
clang::Expr *markSelector(clang::ASTContext &context, clang::Expr *selector, uint64_t key);

// A block of a marker and then `statement`.
clang::Stmt *markStatement(clang::ASTContext &context, clang::Stmt *statement, uint64_t key);

// What `value` was before it was marked; `value` itself if it is not.
clang::Expr *unmarked(const clang::Expr *value);

} // namespace instr
#endif
