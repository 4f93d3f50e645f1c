// What the traced functions of a module share.
#ifndef INSTR_TRACE_MODULE_H
#define INSTR_TRACE_MODULE_H

#include "support/options.h"
#include "trace/sites.h"

#include <llvm/ADT/SmallPtrSet.h>

namespace instr {

struct Tracing {
  Tracing(llvm::Module &module, Compilation &compilation, size_t functionCount);

  const Options &options;
  SiteTable sites;
  llvm::GlobalVariable *switches;
  llvm::GlobalVariable *thread;
  llvm::SmallPtrSet<const llvm::Value *, 4>
      switchers; // Functions that are known to start or stop the trace.
};

} // namespace instr
#endif
