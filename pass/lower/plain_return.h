// Works out what a plain build would have left between a call and the return.
#ifndef INSTR_LOWER_PLAIN_RETURN_H
#define INSTR_LOWER_PLAIN_RETURN_H

#include "lower/continuation.h"
#include "support/tail_position.h"

#include <llvm/IR/IRBuilder.h>

#include <memory>

namespace instr {

// Runs LLVM's simplifying passes on one function at a time.
class Simplifier {
public:
  Simplifier();
  ~Simplifier();
  void run(llvm::Function &function);

private:
  struct Passes;
  std::unique_ptr<Passes> passes; // Built when first needed.
};

// A continuation without its probes, simplified in a temporary function if it has branches.
class PlainReturn {
public:
  enum Shape : uint8_t {
    NotTail,
    TailCall, // The call can become a jump.
    // These can become loops, if `f` is the caller itself.
    Accumulator, // As in `return n + f(n - 1)`.
    OtherValue,  // As in `f(n - 1); return n`.
  };

  PlainReturn(const Continuation &continuation, Simplifier &simplifier);
  PlainReturn(const PlainReturn &) = delete;
  PlainReturn &operator=(const PlainReturn &) = delete;
  ~PlainReturn();

  Shape shape() const;

  // Emits the call, the simplified code and the return, unless the shape is NotTail. `moved` has
  // the copies of the continuation's movable instructions, which must already have been emitted.
  llvm::CallInst *emit(llvm::IRBuilder<> &builder, const llvm::ValueToValueMapTy &moved) const;

private:
  void copyWithoutProbes();
  llvm::Value *originalOf(llvm::Value *value) const;
  bool followsCall(llvm::Value *value) const;
  bool isResultInSameRegisters(llvm::Value *value) const;

  const Continuation &continuation;
  llvm::Function *scratch = nullptr;
  llvm::SmallSetVector<llvm::Value *, 8> inputs; // What the parameters of `scratch` stand for.
  std::optional<ReturnPath> path;
};

} // namespace instr
#endif
