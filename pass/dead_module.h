// What the checks of a module's functions share, which is mostly what is known of its variables.
#ifndef INSTR_DEAD_MODULE_H
#define INSTR_DEAD_MODULE_H

#include "trace_sites.h"

#include <llvm/ADT/DenseSet.h>

namespace instr {

// The runtime names memory in pieces of this size.
constexpr llvm::Align ObjectAlignment = llvm::Align::Constant<16>();

struct Checking {
  Checking(llvm::Module &module, Unit &unit);

  // Constants, and the compiler's own slots, such as the one for the result at -O0.
  bool isIgnored(const llvm::Value *object) const;

  SiteTable sites;
  llvm::GlobalVariable *thread;
  llvm::StringMap<llvm::StringRef> models;
  llvm::DenseSet<const llvm::Function *> functions;
  llvm::DenseSet<const llvm::Value *> privates;
  llvm::DenseMap<const llvm::Value *, uint32_t> variables; // Their sites.
};

// Whether the address is used for nothing but accesses, each of which can be traced back to it.
bool staysPrivate(const llvm::Value &address,
                  const llvm::DenseSet<const llvm::Function *> &checked);

// Empty for a local that the source does not have.
llvm::StringRef variableName(const llvm::Value &variable);

// Returns the module's list of instr_global.
llvm::Constant *describeGlobals(llvm::Module &module, Checking &checking);

} // namespace instr
#endif
