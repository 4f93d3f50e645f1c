// Builds the AST of the markers that support/source_sites.h describes.
#ifndef INSTR_AST_MARKERS_H
#define INSTR_AST_MARKERS_H

#include <clang/AST/ASTContext.h>

namespace instr {

// Converts `condition` to bool and marks it.
clang::Expr *markCondition(clang::ASTContext &context, clang::Expr *condition, uint64_t key);

// Marks the controlling expression of a switch, and keeps its integer or enumeration type.
clang::Expr *markSelector(clang::ASTContext &context, clang::Expr *selector, uint64_t key);

// Returns a compound statement that holds a marker and then `statement`.
clang::Stmt *markStatement(clang::ASTContext &context, clang::Stmt *statement, uint64_t key);

// Likewise, but the marker comes after the statement.
clang::Stmt *markEnd(clang::ASTContext &context, clang::Stmt *statement, uint64_t key);

// Returns the expression inside a marker, or `value` itself if it is not marked.
clang::Expr *unmarked(const clang::Expr *value);

} // namespace instr
#endif
