#include "training.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace instr {

// The low bits of a discriminator would make it look like one of LLVM's pseudo probes.
constexpr unsigned TagShift = 3;

void Training::tagCall(CallBase &call, fb_module_frame frame) {
  const DILocation *location = call.getDebugLoc();
  if (!location)
    return;
  taggedCalls.push_back(frame);
  call.setDebugLoc(location->cloneWithDiscriminator(taggedCalls.size() << TagShift));
}

SmallVector<fb_module_frame> Training::stackOf(const DILocation *inlinedAt) const {
  SmallVector<fb_module_frame> stack;
  for (; inlinedAt; inlinedAt = inlinedAt->getInlinedAt()) {
    const unsigned tag = inlinedAt->getDiscriminator() >> TagShift;
    if (tag == 0 || tag > taggedCalls.size())
      break;
    stack.push_back(taggedCalls[tag - 1]);
  }
  return stack;
}

// As spelled on the command line, since ThinLTO knows a static function by that.
const char *labelFile(bool isLocal, const Module &module, Unit &unit) {
  return unit.save(isLocal ? module.getSourceFileName() : "");
}

} // namespace instr
