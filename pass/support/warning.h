// Warnings and errors from passes. They go through the host's diagnostics, so that Clang's
// -Werror and -Wno-backend-plugin apply to them.
#ifndef INSTR_SUPPORT_WARNING_H
#define INSTR_SUPPORT_WARNING_H

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace instr {

// `file` is the source file that the warning is about, or null.
inline void warn(const llvm::Module &module, const char *file, const llvm::Twine &message) {
  module.getContext().diagnose(
      llvm::DiagnosticInfoPGOProfile(file, "instr: " + message, llvm::DS_Warning));
}

// Makes the compilation fail. The pass that calls this still has to leave valid IR behind.
inline void reportError(const llvm::Module &module, llvm::Error error) {
  module.getContext().emitError("instr: " + toString(std::move(error)));
}

} // namespace instr
#endif
