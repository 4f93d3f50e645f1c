// The transformations that have yet to run on a function are attributes of it. So they travel with
// its IR, and a link that knows nothing of the compilation's arguments can carry them out.
#ifndef INSTR_SUPPORT_PENDING_H
#define INSTR_SUPPORT_PENDING_H

#include "support/options.h"

#include <llvm/IR/Function.h>

namespace instr {

// Whether the function has feedback, and may be made larger to make it faster.
inline bool isForSpeed(const llvm::Function &function) {
  return !function.isDeclarationForLinker() && function.getEntryCount() && !function.hasOptSize() &&
         !function.hasOptNone();
}

inline std::string pendingAttribute(Transform transform) {
  return ("instr-" + nameOf(transform)).str();
}

inline void setPending(llvm::Function &function, Transform transform) {
  function.addFnAttr(pendingAttribute(transform));
}

inline bool isPending(const llvm::Function &function, Transform transform) {
  return function.hasFnAttribute(pendingAttribute(transform));
}

// Returns whether the transformation was pending, and notes that it no longer is.
inline bool takePending(llvm::Function &function, Transform transform) {
  const bool pending = isPending(function, transform);
  if (pending)
    function.removeFnAttr(pendingAttribute(transform));
  return pending;
}

} // namespace instr
#endif
