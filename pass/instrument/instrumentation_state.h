// What the passes of a training build hand on to each other.
#ifndef INSTR_INSTRUMENT_INSTRUMENTATION_STATE_H
#define INSTR_INSTRUMENT_INSTRUMENTATION_STATE_H

#include "abi/counters_abi.h"
#include "instrument/record_builder.h"
#include "support/discriminator_tags.h"
#include "support/probe.h"
#include "support/program_constants.h"

namespace instr {

// The numbering of a source function's slots, each of which is the count of one outcome of a probe.
// See struct instr_pu.
struct SlotLayout {
  std::array<uint32_t, INSTR_PROBE_KINDS> first{};
  std::array<uint32_t, INSTR_PROBE_KINDS> sites{};
  std::vector<uint32_t> switches;
  std::vector<uint32_t> gotos;
};

struct SourceFunction {
  SourceFunction(const FunctionSites &sites, Compilation &compilation)
      : identity(sites.identity), records(sites, compilation),
        hasLocations(sites.function.getSubprogram() != nullptr) {}

  fb_identity identity;
  RecordBuilder records;
  bool hasLocations;
  SlotLayout layout;
  CounterExpressions sums; // The inputs of these sums are the slots.
};

struct InstrumentationState {
  explicit InstrumentationState(std::shared_ptr<Compilation> compilation)
      : compilation(std::move(compilation)) {}

  uint32_t addProbe(const Probe &probe) {
    probes.push_back(probe);
    return probes.size() - 1;
  }

  // Gives `call` a location from which stackOf can tell that code was inlined there.
  void tagCall(llvm::CallBase &call, fb_module_frame frame) { taggedCalls.tag(call, frame); }
  llvm::SmallVector<fb_module_frame> stackOf(const llvm::DILocation *inlinedAt) const;

  // Whether a value that the optimiser has worked out may be written to the feedback. The runtime
  // decides the same for other values, so that the counts agree at every -O level.
  bool mayRecord(uint64_t value, bool isReal) const {
    return compilation->options().values || constants.isPublic(value, isReal);
  }

  std::shared_ptr<Compilation> compilation;
  ProgramConstants constants;
  std::vector<SourceFunction> functions;
  std::vector<Probe> probes;
  std::vector<llvm::SmallVector<uint32_t>> guessedSlots; // By the index of a Guess probe.
  DiscriminatorTags<fb_module_frame> taggedCalls;
};

// The file part of a function's label as a call target; see abi/counters_abi.h.
const char *labelFile(bool isLocal, const llvm::Module &module, Compilation &compilation);

} // namespace instr
#endif
