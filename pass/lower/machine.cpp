#include "lower/machine.h"

#include "lower/unchecked_access.h"
#include "support/globals.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace instr {

bool Machine::exists(const Triple &target) {
  const bool hasGlibc = target.getEnvironment() == Triple::GNU ||
                        target.getEnvironment() == Triple::UnknownEnvironment;
  return target.isOSLinux() &&
         (target.isX86() || (target.getArch() == Triple::aarch64 && hasGlibc));
}

std::unique_ptr<Machine> Machine::of(const Module &module) {
  return Triple(module.getTargetTriple()).isAArch64() ? makeAArch64(module) : makeX86(module);
}

void Machine::incrementCounter(IRBuilder<> &builder, Value *counter, bool /*optimised*/) const {
  addToCounter(builder, counter, builder.getInt64(1));
}

void Machine::incrementIndexedCounter(IRBuilder<> &builder, Value *base, int64_t displacement,
                                      Value *index) const {
  addToCounter(
      builder,
      builder.CreateGEP(builder.getInt64Ty(), addBytes(builder, base, displacement), index),
      builder.getInt64(1));
}

// This cannot be a GEP, because the result lies outside the variable that `address` points into.
Value *Machine::addThreadLocal(IRBuilder<> &builder, Constant *address, Value *word) const {
  Value *bias = loadThreadLocal(builder, word);
  return builder.CreateIntToPtr(
      builder.CreateAdd(bias, builder.CreatePtrToInt(address, bias->getType())),
      builder.getPtrTy());
}

Value *Machine::fuse(IRBuilder<> & /*builder*/, Constant * /*address*/, Value * /*word*/,
                     const FusedSteps & /*steps*/, const Function * /*thunk*/) const {
  llvm_unreachable("this processor has no fused code");
}

CallInst *Machine::callPreservingRegisters(IRBuilder<> &builder, Function &thunk,
                                           ArrayRef<Value *> arguments) const {
  CallInst *call = builder.CreateCall(&thunk, arguments);
  call->setCallingConv(thunk.getCallingConv());
  return call;
}

CallInst *Machine::emitAssembly(IRBuilder<> &builder, const Twine &code, const Twine &constraints,
                                ArrayRef<Value *> operands, Type *result, Assembly kind) {
  const SmallVector<Type *, 4> types = typesOf(operands);
  const bool hasMemoryOperand = any_of(types, [](const Type *type) { return type->isPointerTy(); });
  CallInst *call = builder.CreateCall(
      InlineAsm::get(FunctionType::get(result, types, false), code.str(), constraints.str(),
                     /*hasSideEffects=*/kind != Assembly::Plain || !hasMemoryOperand,
                     /*isAlignStack=*/kind == Assembly::Calling),
      operands);
  for (const auto &[i, type] : enumerate(types))
    if (type->isPointerTy())
      call->addParamAttr(
          i, Attribute::get(builder.getContext(), Attribute::ElementType, builder.getInt64Ty()));
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  call->setNoSanitizeMetadata();
  return call;
}

// None of the program's own loads and stores can touch a counter.
CallInst *Machine::confineToShard(CallInst *assembly) {
  assembly->setOnlyAccessesInaccessibleMemory();
  assembly->addFnAttr(Attribute::NoMerge);
  return assembly;
}

Value *Machine::addPlainly(IRBuilder<> &builder, Value *address, Value *amount) {
  Value *sum = builder.CreateAdd(loadVolatile(builder, amount->getType(), address), amount);
  storeVolatile(builder, sum, address);
  return sum;
}

Value *Machine::addBytes(IRBuilder<> &builder, Value *address, int64_t bytes) {
  return builder.CreateGEP(builder.getInt8Ty(), address, builder.getInt64(bytes));
}

} // namespace instr
