// The code that counts.
#ifndef INSTR_COUNTERS_H
#define INSTR_COUNTERS_H

#include "image.h"
#include "module_data.h"

namespace instr {

// Something to count, before `position`.
struct Count {
  enum Kind : uint8_t {
    One,     // Counter `index` gains 1.
    Amount,  // It gains `operand`, an unsigned integer.
    Seldom,  // It gains 1 if `operand` is true, which is unlikely and easy to predict.
    Indexed, // Counter `index + operand` gains 1.
    Value,   // Value table `index` sees `operand`.
    Target,  // Target table `index` sees `operand`.
    // The sampler that starts at counter `index` may take `operand`.
    Outcome,
    Trips,
    Sample, // Into value table `table`.
    Stride, // Likewise.
  };

  Kind kind = One;
  uint32_t index = 0;
  llvm::Instruction *position = nullptr;
  llvm::Value *operand = nullptr;
  uint32_t table = 0;
};

// Whether a thread may reach the function before any other of the image. If so, it tests for that.
bool mayComeFirst(const llvm::Function &function);

// Emits a function's counts. Counter numbers are relative to the body's first.
void emitCounts(llvm::Function &function, llvm::ArrayRef<Count> counts, const Body &body,
                Image &image, ModuleData &data);

} // namespace instr
#endif
