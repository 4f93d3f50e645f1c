// Fits the models in dead_writes/library.h to a call.
#ifndef INSTR_DEAD_WRITES_MODELS_H
#define INSTR_DEAD_WRITES_MODELS_H

#include "abi/trace_abi.h"
#include "trace/builder.h"

#include <optional>
#include <string>

namespace instr {

struct Effect {
  instr_effect kind;
  llvm::SmallVector<std::string, 3> operands;
};
using Model = llvm::SmallVector<Effect, 2>;

// Returns nothing if the call's arguments do not fit the model.
std::optional<Model> parseModel(const llvm::CallBase &call, llvm::StringRef text);

// Computes one of an effect's operands, as a word.
llvm::Value *operandValue(OwnBuilder &builder, llvm::CallBase &call, llvm::StringRef operand);

// Programs often call the allocator through a pointer. Returns the name of the allocation function
// whose signature an indirect call has, or an empty string.
llvm::StringRef allocatorLike(const llvm::CallBase &call);

// Whether inline assembly or an intrinsic, in which accessesOf() found nothing, may still read
// memory.
bool hidesReads(const llvm::CallBase &call);

} // namespace instr
#endif
