#include "instrument/instrumentation_state.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace instr {

SmallVector<fb_module_frame> InstrumentationState::stackOf(const DILocation *inlinedAt) const {
  SmallVector<fb_module_frame> stack;
  for (; inlinedAt; inlinedAt = inlinedAt->getInlinedAt()) {
    const fb_module_frame *frame = taggedCalls.find(inlinedAt);
    if (!frame)
      break;
    stack.push_back(*frame);
  }
  return stack;
}

// The pipeline has named the module by the canonical path of its main source file.
const char *labelFile(bool isLocal, const Module &module, Compilation &compilation) {
  return compilation.save(isLocal ? module.getSourceFileName() : "");
}

} // namespace instr
