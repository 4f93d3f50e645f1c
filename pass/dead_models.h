// Fits the models in dead_library.h to a call.
#ifndef INSTR_DEAD_MODELS_H
#define INSTR_DEAD_MODELS_H

#include "trace_builder.h"
#include "trace_layout.h"

#include <optional>
#include <string>

namespace instr {

struct Effect {
  instr_effect kind;
  llvm::SmallVector<std::string, 3> operands;
};
using Model = llvm::SmallVector<Effect, 2>;

// Gives nothing if the call does not fit the model.
std::optional<Model> parseModel(const llvm::CallBase &call, llvm::StringRef text);

// Computes one of an effect's operands, as a word.
llvm::Value *operandValue(OwnBuilder &builder, llvm::CallBase &call, llvm::StringRef operand);

// Programs often reach the allocator through pointers. Returns the function that a call may be.
llvm::StringRef allocatorLike(const llvm::CallBase &call);

// For inline assembly and intrinsics in which no access was found.
bool hidesReads(const llvm::CallBase &call);

} // namespace instr
#endif
