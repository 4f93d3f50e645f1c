// Lowers the probes whose facts are sampled; see struct instr_sampler.
#ifndef INSTR_LOWER_SAMPLERS_H
#define INSTR_LOWER_SAMPLERS_H

#include "lower/count.h"

#include <llvm/Analysis/LoopInfo.h>

namespace instr {

class Samplers {
public:
  Samplers(const InstrumentationState &training, ModuleData &data, Body &body,
           std::vector<Count> &counts)
      : training(training), data(data), body(body), counts(counts) {}

  // `reached` is how often the probe runs.
  void lower(llvm::Instruction &copy, const Probe &probe, Term reached);

  // Samples how predictable a condition is, if that could decide between a branch and a select.
  void lowerPrediction(llvm::Instruction &copy, const Probe &probe, const llvm::LoopInfo &loops);

private:
  struct Sampler {
    uint32_t counter = 0;
    uint32_t table = 0;
  };

  Sampler samplerFor(const llvm::Instruction &copy, const Probe &probe);
  uint32_t newSampler(uint32_t results);

  const InstrumentationState &training;
  ModuleData &data;
  Body &body;
  std::vector<Count> &counts;
  // Samplers by function, slot and inlining context. A loop's exits share one, and so do the copies
  // that unrolling makes of an access.
  llvm::DenseMap<std::tuple<uint32_t, uint32_t, const llvm::DILocation *>, Sampler> shared;
};

} // namespace instr
#endif
