// Brings the code of pass/library/ into a module.
#ifndef INSTR_TRANSFORM_FAST_PATH_CODE_H
#define INSTR_TRANSFORM_FAST_PATH_CODE_H

#include "transform/fast_path_table.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace instr {

class FastPathCode {
public:
  FastPathCode(llvm::Module &module, llvm::ArrayRef<const LibraryFastPath *> wanted);

  llvm::Function &functionOf(const LibraryFastPath &path) const;

  // The byte that says at run time whether the fast paths may be used.
  llvm::GlobalVariable &enabled() const;

  // Whether `call` is how a fast path declines.
  static bool declines(const llvm::CallBase &call);

  // Removes the code that was not used, and adds the constructor that sets enabled(). That checks
  // that the functions `replaced`, and those that the fast paths call, are the system's.
  void finish(llvm::ArrayRef<llvm::StringRef> replaced);

private:
  llvm::Module &module;
  llvm::SmallVector<llvm::Function *> definitions;
  llvm::SmallVector<std::string> callees;
};

// If the module gives printf conversions of its own, tells the fast paths of the whole image so.
void announceCustomPrintf(llvm::Module &module);

} // namespace instr
#endif
