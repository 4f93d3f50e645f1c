#include "training.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace instr {

SmallVector<fb_module_frame> Training::stackOf(const DILocation *inlinedAt) const {
  SmallVector<fb_module_frame> stack;
  for (; inlinedAt; inlinedAt = inlinedAt->getInlinedAt()) {
    const fb_module_frame *frame = taggedCalls.find(inlinedAt);
    if (!frame)
      break;
    stack.push_back(*frame);
  }
  return stack;
}

// As spelled on the command line, since ThinLTO knows a static function by that.
const char *labelFile(bool isLocal, const Module &module, Unit &unit) {
  return unit.save(isLocal ? module.getSourceFileName() : "");
}

} // namespace instr
