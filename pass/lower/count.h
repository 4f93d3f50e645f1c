// What lowering has decided to count, and where.
#ifndef INSTR_LOWER_COUNT_H
#define INSTR_LOWER_COUNT_H

#include "lower/module_data.h"
#include "lower/runtime_interface.h"
#include "lower/tail_calls.h"

namespace instr {

// One update, to be emitted before `position`.
struct Count {
  enum Kind : uint8_t {
    One,     // Counter `index` gains 1.
    Amount,  // Counter `index` gains `operand`, an unsigned integer.
    Seldom,  // Counter `index` gains 1 if `operand` is true, which is unlikely and easy to predict.
    Indexed, // Counter `index + operand` gains 1.
    Load,    // Counter `index` replaces the result of the probe at `position`.
    Store,   // Counter `index` is set to the operand of the probe at `position`.
    Value,   // `operand` is counted in value table `index`.
    Target,  // `operand` is counted in target table `index`.
    // These offer `operand` to the sampler whose state starts at counter `index`.
    Outcome,
    Trips,
    Sample,     // A sampled value goes into value table `table`.
    RealSample, // So do the bits of a double,
    Repeat,     // whether the value is the same as before,
    Stride,     // and the step from the previous address.
  };

  Kind kind = One;
  uint32_t index = 0;
  llvm::Instruction *position = nullptr;
  llvm::Value *operand = nullptr;
  uint32_t table = 0;
};

// What lowering needs to know of the whole module.
struct Lowering {
  const InstrumentationState &training;
  const MayNotReturn &returning;
  const CallSet &tailCalls;
  RuntimeInterface &image;
  ModuleData &data;
};

} // namespace instr
#endif
