// x86-64 and i386. A signal cannot interrupt an instruction, so each update of a word is a single
// read-modify-write instruction.
#include "lower/x86.h"

#include "support/globals.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

using namespace llvm;

namespace instr::machine {
namespace {

bool isX86_64(const IRBuilder<> &builder) {
  return Triple(builder.GetInsertBlock()->getModule()->getTargetTriple()).isArch64Bit();
}

Value *addBytes(IRBuilder<> &builder, Value *address, int64_t bytes) {
  return builder.CreateGEP(builder.getInt8Ty(), address, builder.getInt64(bytes));
}

// Emits inline assembly that touches only the flags and a shard. Each pointer is a memory operand.
Value *assemble(IRBuilder<> &builder, StringRef code, StringRef constraints,
                ArrayRef<Value *> operands, Type *result = nullptr) {
  const SmallVector<Type *, 4> types = typesOf(operands);
  CallInst *call = builder.CreateCall(
      InlineAsm::get(FunctionType::get(result ? result : builder.getVoidTy(), types, false), code,
                     (constraints + ",~{flags}").str(),
                     /*hasSideEffects=*/!constraints.contains('m')),
      operands);
  for (const auto &[i, type] : enumerate(types))
    if (type->isPointerTy())
      call->addParamAttr(
          i, Attribute::get(builder.getContext(), Attribute::ElementType, builder.getInt64Ty()));
  // None of the program's own loads and stores can touch a counter.
  call->setOnlyAccessesInaccessibleMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  call->addFnAttr(Attribute::NoMerge);
  call->setNoSanitizeMetadata();
  return call;
}

} // namespace

const int64_t ShortReach = 128;

void incrementCounter(IRBuilder<> &builder, Value *counter, bool optimised) {
  if (!isX86_64(builder)) {
    addToCounter(builder, counter, builder.getInt64(1));
  } else if (!optimised) {
    assemble(builder, "incq $0", "=*m", {counter});
  } else {
    // Inline assembly is slow to compile, and the optimising instruction selector makes a single
    // `incq` of this load, add and store.
    LoadInst *old = builder.CreateLoad(builder.getInt64Ty(), counter, /*isVolatile=*/true);
    old->setNoSanitizeMetadata();
    builder.CreateStore(builder.CreateAdd(old, builder.getInt64(1)), counter, /*isVolatile=*/true)
        ->setNoSanitizeMetadata();
  }
}

void addToCounter(IRBuilder<> &builder, Value *counter, Value *amount) {
  if (isX86_64(builder)) {
    assemble(builder, "addq $1, $0", "=*m,r", {counter, amount});
    return;
  }
  amount = builder.CreateTrunc(amount, builder.getInt32Ty());
  assemble(builder, "addl $2, $0\n\tadcl $$0, $1", "=*m,=*m,ir",
           {counter, addBytes(builder, counter, 4), amount});
}

// The displacement is part of the assembly text. Otherwise LICM would hoist `base + displacement`
// out of an interpreter's loop, and so take up a register for each of its labels.
void incrementIndexedCounter(IRBuilder<> &builder, Value *base, int64_t displacement,
                             Value *index) {
  if (isX86_64(builder))
    assemble(builder, ("incq " + Twine(displacement) + "($0,$1,8)").str(), "r,r",
             {builder.CreatePtrToInt(base, builder.getInt64Ty()), index});
  else
    addToCounter(
        builder,
        builder.CreateGEP(builder.getInt64Ty(), addBytes(builder, base, displacement), index),
        builder.getInt64(1));
}

Value *countDown(IRBuilder<> &builder, Value *address) {
  return builder.CreateIsNotNull(
      assemble(builder, "decl $1", "={@ccs},=*m", address, builder.getInt8Ty()));
}

} // namespace instr::machine
