#ifndef INSTR_SUPPORT_REMARK_H
#define INSTR_SUPPORT_REMARK_H

#include "abi/remarks.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Instruction.h>
#include <llvm/Support/FormatVariadic.h>

namespace instr {

// Marks the value of a remark that says how often the changed code ran. The report ranks by it.
struct Times {
  uint64_t count;
};

inline llvm::raw_ostream &operator<<(llvm::raw_ostream &out, Times times) {
  return out << times.count;
}

template <class Value> void addRank(llvm::OptimizationRemark &message, const Value &value) {
  if constexpr (std::is_same_v<Value, Times>)
    message << llvm::OptimizationRemark::setExtraArgs()
            << llvm::OptimizationRemark::Argument(INSTR_REMARK_TIMES, value.count);
}

// Tells -Rpass=instr what the transformation `name` did at `where`, and on what evidence.
template <class... Values>
void remark(const llvm::Instruction &where, const char *name, const char *format,
            const Values &...values) {
  llvm::OptimizationRemark message("instr", name, &where);
  if (!message.isEnabled() && !where.getContext().getLLVMRemarkStreamer())
    return;
  message << name << ": " << llvm::formatv(format, values...).str();
  (addRank(message, values), ...);
  where.getContext().diagnose(message);
}

// The fraction part / whole, or 0 if whole is 0. A format prints it as a percentage with {0:P0}.
inline double share(uint64_t part, uint64_t whole) {
  return whole ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

} // namespace instr
#endif
