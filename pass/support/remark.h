#ifndef INSTR_SUPPORT_REMARK_H
#define INSTR_SUPPORT_REMARK_H

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Instruction.h>
#include <llvm/Support/FormatVariadic.h>

namespace instr {

// Tells -Rpass=instr what the transformation `name` did at `where`, and on what evidence.
template <class... Values>
void remark(const llvm::Instruction &where, const char *name, const char *format,
            Values &&...values) {
  llvm::OptimizationRemark message("instr", name, &where);
  if (!message.isEnabled() && !where.getContext().getLLVMRemarkStreamer())
    return;
  message << name << ": " << llvm::formatv(format, std::forward<Values>(values)...).str();
  where.getContext().diagnose(message);
}

// The fraction part / whole, or 0 if whole is 0. A format prints it as a percentage with {0:P0}.
inline double share(uint64_t part, uint64_t whole) {
  return whole ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

} // namespace instr
#endif
