#include "sites/loop_pragmas.h"

#include <llvm/ADT/STLExtras.h>

using namespace llvm;

namespace instr {

bool hasHints(const MDNode *loop) {
  return loop && any_of(drop_begin(loop->operands()), [](const MDOperand &operand) {
           const auto *hint = dyn_cast<MDTuple>(operand);
           const auto *name =
               hint && hint->getNumOperands() ? dyn_cast<MDString>(hint->getOperand(0)) : nullptr;
           return name && name->getString() != "llvm.loop.mustprogress";
         });
}

} // namespace instr
