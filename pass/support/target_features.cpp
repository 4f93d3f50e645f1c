#include "support/target_features.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

using namespace llvm;

namespace instr {

bool isX86Without(const Function &function, StringRef feature) {
  const Triple target(function.getParent()->getTargetTriple());
  const auto lists = [&](StringRef sign) {
    return is_contained(split(function.getFnAttribute("target-features").getValueAsString(), ','),
                        (sign + feature).str());
  };
  return target.isX86() && (target.isArch64Bit() ? lists("-") : !lists("+"));
}

// Clang does not list cmov for every processor that has it, but all that have SSE do.
bool hasConditionalMoves(const Function &function) {
  return !isX86Without(function, "cmov") || !isX86Without(function, "sse");
}

bool mayBeSharedLibrary(const Module &module) {
  return module.getPICLevel() != PICLevel::NotPIC && module.getPIELevel() == PIELevel::Default;
}

} // namespace instr
