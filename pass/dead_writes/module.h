// What the checks of a module's functions share, which is mostly what is known of its variables.
#ifndef INSTR_DEAD_WRITES_MODULE_H
#define INSTR_DEAD_WRITES_MODULE_H

#include "trace/sites.h"

#include <llvm/ADT/DenseSet.h>

namespace instr {

// The runtime records which object owns memory in granules of this size, so objects are aligned to
// it.
constexpr llvm::Align ObjectAlignment = llvm::Align::Constant<16>();

struct Checking {
  Checking(llvm::Module &module, Compilation &compilation, const SourceNotes &notes);

  bool wants(instr_analysis analysis) const { return analyses >> analysis & 1; }

  // Whether accesses to an object go unchecked: it is a temporary of the compiler's, such as the
  // return slot at -O0.
  bool isIgnored(const llvm::Value *object) const;

  uint32_t analyses; // A bit for each instr_analysis.
  SiteTable sites;
  llvm::GlobalVariable *thread;
  llvm::StringMap<llvm::StringRef> models;
  llvm::DenseSet<const llvm::Function *> functions;
  llvm::DenseSet<const llvm::Value *> privates;
  llvm::DenseMap<const llvm::Value *, uint32_t> variables; // The site that declares each.
};

// Whether the address is used for nothing but accesses, each of which can be traced back to it.
bool staysPrivate(const llvm::Value &address,
                  const llvm::DenseSet<const llvm::Function *> &checked);

// Returns the source variable of each alloca or argument that is the address of one.
llvm::DenseMap<llvm::Value *, const llvm::DIVariable *> localsOf(llvm::Module &module);

// Names each alloca after its source variable, in a form that survives optimisation.
void nameLocals(llvm::Module &module);

// Returns the variable's name in the source, which is empty for a temporary of the compiler's.
llvm::StringRef variableName(const llvm::Value &variable);

// Returns the module's list of instr_global.
llvm::Constant *describeGlobals(llvm::Module &module, Checking &checking);

} // namespace instr
#endif
