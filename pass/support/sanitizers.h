#ifndef INSTR_SUPPORT_SANITIZERS_H
#define INSTR_SUPPORT_SANITIZERS_H

#include <llvm/IR/Function.h>

namespace instr {

// Whether a sanitizer checks the function's accesses to memory. It then also intercepts library
// calls, of which it checks more than a shortcut would read, and for which it has its own results.
inline bool checksAccesses(const llvm::Function &function) {
  using llvm::Attribute;
  return llvm::any_of(std::array{Attribute::SanitizeAddress, Attribute::SanitizeHWAddress,
                                 Attribute::SanitizeMemory, Attribute::SanitizeThread},
                      [&](Attribute::AttrKind kind) { return function.hasFnAttribute(kind); });
}

} // namespace instr
#endif
