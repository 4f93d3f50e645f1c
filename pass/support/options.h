// The plugin's arguments: what follows -fplugin-arg-instr-.
#ifndef INSTR_SUPPORT_OPTIONS_H
#define INSTR_SUPPORT_OPTIONS_H

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace instr {

// What instr does with feedback beyond handing it to LLVM. docs/optimisations.md describes each.
enum class Transform : uint8_t {
  Contexts,
  Untrained,
  Sizes,
  Divisors,
  Arguments,
  Strings,
  Loops,
  Branchless,
  Branches,
  Prefetch,
  Registers,
  Jumps,
  Scans,
  Avx2,
  Alignment,
  Plt,
  Library,
  Classes,
  Overlaps,
  Cmov,
  Conditions,
  Steps,
};

// The name by which users know it.
llvm::StringRef nameOf(Transform transform);

struct Options {
  // With both, the optimised code is instrumented for the late phase.
  std::string createFolder;          // Set exactly when instrumenting.
  std::vector<std::string> usePaths; // Set exactly when annotating.
  bool probesAsCalls = false;
  // What an optimised object file holds; see abi/embedded_ir.h.
  bool emitsCode = true;
  bool emitsIr = false;
  std::string remarkFolder; // Where to save remarks for the report, if anywhere.

  // What collect= asks for.
  bool strides = false;
  bool predictions = false; // Of every condition, not only those that could do without a branch.
  bool trips = false;       // Of every innermost loop, not only those with one way out.
  bool values = false;      // All of them, not only those that cannot be secrets.
  bool memoryTrace = false;
  bool callTrace = false;
  bool deadWrites = false;
  bool silentStores = false;
  bool redundantLoads = false;
  bool needsShadow() const { return deadWrites || silentStores || redundantLoads; }

  uint32_t transforms = UINT32_MAX; // A bit for each Transform.
  bool wants(Transform transform) const { return transforms >> static_cast<int>(transform) & 1; }

  void turnOff(Transform transform) { transforms &= ~(1U << static_cast<int>(transform)); }

  std::vector<std::string> warnings; // About arguments that were ignored.

  static llvm::Expected<Options> parse(llvm::ArrayRef<std::string> arguments);
};

} // namespace instr
#endif
