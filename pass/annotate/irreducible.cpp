#include "annotate/irreducible.h"

#include <llvm/Analysis/BlockFrequencyInfoImpl.h>

#include <mutex>

using namespace llvm;

namespace instr {
namespace {

// CPython's interpreter is within 0.1% of its counts by then.
constexpr unsigned MaxStepsPerBlock = 100;

} // namespace

// A ThinLTO link calls this in each of its threads. The user's own -mllvm options stay.
void solveIrreducibleCounts() {
  static std::once_flag once;
  std::call_once(once, [] {
    if (UseIterativeBFIInference.getNumOccurrences() > 0)
      return;
    UseIterativeBFIInference = true;
    IterativeBFIMaxIterationsPerBlock = MaxStepsPerBlock;
  });
}

} // namespace instr
