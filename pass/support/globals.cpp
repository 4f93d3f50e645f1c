#include "support/globals.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace instr {

SmallVector<Type *, 4> typesOf(ArrayRef<Value *> values) {
  SmallVector<Type *, 4> types;
  for (const Value *value : values)
    types.push_back(value->getType());
  return types;
}

// The function is bound at load time: lazy binding needs more stack than a thread may have, and
// does not work yet in an ifunc resolver.
FunctionCallee declareRuntimeFunction(Module &module, StringRef name, FunctionType *type) {
  return module.getOrInsertFunction(
      name, type,
      AttributeList::get(module.getContext(), AttributeList::FunctionIndex,
                         {Attribute::NoUnwind, Attribute::NonLazyBind}));
}

GlobalVariable *definePrivate(Module &module, Constant *value, bool isConstant, const Twine &name) {
  auto *variable = new GlobalVariable(module, value->getType(), isConstant,
                                      GlobalValue::PrivateLinkage, value, name);
  exemptFromSanitizers(*variable);
  return variable;
}

void exemptFromSanitizers(GlobalVariable &variable) {
  GlobalValue::SanitizerMetadata exemption;
  exemption.NoAddress = true;
  exemption.NoHWAddress = true;
  variable.setSanitizerMetadata(exemption);
}

// The symbol is protected, since `objcopy --localize-hidden` would make a hidden one local to a
// COMDAT group that the linker may discard.
void keepOnePerImage(GlobalObject &object) {
  object.setLinkage(GlobalValue::LinkOnceODRLinkage);
  object.setVisibility(GlobalValue::ProtectedVisibility);
  object.setComdat(object.getParent()->getOrInsertComdat(object.getName()));
}

} // namespace instr
