// The plugin's arguments: what follows -fplugin-arg-instr-.
#ifndef INSTR_OPTIONS_H
#define INSTR_OPTIONS_H

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace instr {

struct Options {
  std::string createFolder;          // Set exactly when instrumenting.
  std::vector<std::string> usePaths; // Set exactly when annotating.
  bool probesAsCalls = false;

  // What collect= asks for.
  bool strides = false;
  bool memoryTrace = false;
  bool callTrace = false;
  bool deadWrites = false;

  static llvm::Expected<Options> parse(llvm::ArrayRef<std::string> arguments);
};

} // namespace instr
#endif
