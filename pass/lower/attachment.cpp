#include "lower/attachment.h"

using namespace llvm;

namespace instr {

bool mayComeFirst(const Function &function) {
  return !function.hasLocalLinkage() || function.hasAddressTaken() ||
         any_of(function.users(), [](const User *user) {
           const auto *call = dyn_cast<CallBase>(user);
           return !call || !isProfiled(*call->getFunction());
         });
}

bool mayReturnWithoutShard(const Instruction &call, const MayNotReturn &returning,
                           const CallSet &tailCalls) {
  // A call that is sure to return does not wait for a scheduler.
  if (!returning.mayStop(call) || cast<CallBase>(call).doesNotReturn())
    return false;
  // An instrumented callee has made the test itself, except after a tail call. But the linker may
  // choose another definition of it, which is not instrumented or belongs to another image.
  const Function *callee = definedCallee(call);
  return !callee || !isProfiled(*callee) || !callee->hasExactDefinition() ||
         !callee->isDSOLocal() || tailCalls.mayStopIn(*callee);
}

} // namespace instr
