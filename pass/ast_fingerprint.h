#ifndef INSTR_AST_FINGERPRINT_H
#define INSTR_AST_FINGERPRINT_H

#include <cstdint>

namespace clang {
class Stmt;
} // namespace clang

namespace instr {

// Hashes what `code` says: its operators, names and numbers. Layout, parentheses, implicit
// conversions and Clang's version make no difference. Accepts null.
uint64_t fingerprintOf(const clang::Stmt *code);

} // namespace instr
#endif
