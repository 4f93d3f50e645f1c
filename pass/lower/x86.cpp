// x86-64 and i386. A signal cannot interrupt an instruction, so each update of a word is a single
// read-modify-write instruction.
#include "lower/x86.h"

#include "support/globals.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace instr::machine {
namespace {

constexpr const char *SavesAll = "no_caller_saved_registers";
// LLVM's address spaces for accesses relative to a segment register.
constexpr unsigned SegmentGs = 256;
constexpr unsigned SegmentFs = 257;

bool isX86_64(const Module &module) {
  return Triple(module.getTargetTriple()).isArch64Bit();
}

bool isX86_64(const IRBuilder<> &builder) {
  return isX86_64(*builder.GetInsertBlock()->getModule());
}

IntegerType *registerType(IRBuilder<> &builder) {
  return builder.getIntPtrTy(builder.GetInsertBlock()->getModule()->getDataLayout());
}

Value *addBytes(IRBuilder<> &builder, Value *address, int64_t bytes) {
  return builder.CreateGEP(builder.getInt8Ty(), address, builder.getInt64(bytes));
}

// Emits inline assembly that clobbers the flags. Each pointer among `operands` is a memory operand.
CallInst *emitAssembly(IRBuilder<> &builder, StringRef code, StringRef constraints,
                       ArrayRef<Value *> operands, Type *result) {
  const SmallVector<Type *, 4> types = typesOf(operands);
  CallInst *call = builder.CreateCall(InlineAsm::get(FunctionType::get(result, types, false), code,
                                                     (constraints + ",~{flags}").str(),
                                                     /*hasSideEffects=*/!constraints.contains('m')),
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

// Emits inline assembly that touches only the flags and a shard.
Value *updateShard(IRBuilder<> &builder, StringRef code, StringRef constraints,
                   ArrayRef<Value *> operands, Type *result = nullptr) {
  CallInst *call =
      emitAssembly(builder, code, constraints, operands, result ? result : builder.getVoidTy());
  // None of the program's own loads and stores can touch a counter.
  call->setOnlyAccessesInaccessibleMemory();
  call->addFnAttr(Attribute::NoMerge);
  return call;
}

} // namespace

const int64_t ShortReach = 128;

void incrementCounter(IRBuilder<> &builder, Value *counter, bool optimised) {
  if (!isX86_64(builder)) {
    addToCounter(builder, counter, builder.getInt64(1));
  } else if (!optimised) {
    updateShard(builder, "incq $0", "=*m", {counter});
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
    updateShard(builder, "addq $1, $0", "=*m,r", {counter, amount});
    return;
  }
  amount = builder.CreateTrunc(amount, builder.getInt32Ty());
  updateShard(builder, "addl $2, $0\n\tadcl $$0, $1", "=*m,=*m,ir",
              {counter, addBytes(builder, counter, 4), amount});
}

// The displacement is part of the assembly text. Otherwise LICM would hoist `base + displacement`
// out of an interpreter's loop, and so take up a register for each of its labels.
void incrementIndexedCounter(IRBuilder<> &builder, Value *base, int64_t displacement,
                             Value *index) {
  if (isX86_64(builder))
    updateShard(builder, ("incq " + Twine(displacement) + "($0,$1,8)").str(), "r,r",
                {builder.CreatePtrToInt(base, builder.getInt64Ty()), index});
  else
    addToCounter(
        builder,
        builder.CreateGEP(builder.getInt64Ty(), addBytes(builder, base, displacement), index),
        builder.getInt64(1));
}

Value *countDown(IRBuilder<> &builder, Value *address) {
  return builder.CreateIsNotNull(
      updateShard(builder, "decl $1", "={@ccs},=*m", address, builder.getInt8Ty()));
}

// The ABI requires the word at the thread pointer to hold its own address.
Value *loadThreadPointer(IRBuilder<> &builder) {
  return builder.CreateCall(InlineAsm::get(FunctionType::get(registerType(builder), false),
                                           isX86_64(builder) ? "mov %fs:0, $0" : "mov %gs:0, $0",
                                           "=r", /*hasSideEffects=*/true));
}

Value *threadRelativeAddress(IRBuilder<> &builder, Value *offset) {
  return builder.CreateIntToPtr(offset,
                                builder.getPtrTy(isX86_64(builder) ? SegmentFs : SegmentGs));
}

std::pair<Value *, Value *> callTlsDescriptor(IRBuilder<> &builder, GlobalVariable &variable) {
  const bool is64Bit = isX86_64(builder);
  const char *code = is64Bit ? "lea {0}@tlsdesc(%rip), %rax\n\t"
                               "mov %rax, %rbx\n\t"
                               "call *{0}@tlscall(%rax)"
                             : "call 1f\n"
                               "1:\tpop %ebx\n"
                               "2:\tadd $$_GLOBAL_OFFSET_TABLE_+(2b-1b), %ebx\n\t"
                               "lea {0}@tlsdesc(%ebx), %eax\n\t"
                               "mov %eax, %esi\n\t"
                               "call *{0}@tlscall(%eax)";
  Type *word = registerType(builder);
  Value *both = builder.CreateCall(
      InlineAsm::get(FunctionType::get(StructType::get(word, word), false),
                     formatv(code, variable.getName()).str(),
                     is64Bit ? "={ax},={bx},~{flags}" : "={ax},={si},~{bx},~{flags}",
                     /*hasSideEffects=*/true, /*isAlignStack=*/true));
  // LLVM cannot see that the assembly refers to the variable.
  appendToCompilerUsed(*variable.getParent(), &variable);
  return {builder.CreateExtractValue(both, 0), builder.CreateExtractValue(both, 1)};
}

bool canAddThreadLocal(const IRBuilder<> &builder) {
  return isX86_64(builder) && !builder.GetInsertBlock()->getParent()->hasOptNone();
}

// Given a plain load and add, LLVM keeps `address` in a callee-saved register and repeats the
// addition for each counter.
Value *addThreadLocal(IRBuilder<> &builder, Constant *address, Value *word) {
  const bool isOffset = word->getType()->isIntegerTy();
  CallInst *call = emitAssembly(
      builder, isOffset ? "leaq $1, $0\n\taddq %fs:($2), $0" : "leaq $1, $0\n\taddq $2, $0",
      isOffset ? "=&r,*m,r" : "=&r,*m,*m", {address, word}, builder.getPtrTy());
  call->setOnlyReadsMemory();
  return call;
}

// On i386 the thunk keeps the C calling convention.
void preserveRegisters(Function &thunk, bool calleeUsesVectors) {
  if (!isX86_64(*thunk.getParent()))
    return;
  if (calleeUsesVectors) {
    thunk.setCallingConv(CallingConv::PreserveMost);
  } else {
    thunk.addFnAttr(SavesAll);
    thunk.addFnAttr("target-features", "-mmx,-sse,-x87");
  }
}

CallInst *callPreservingRegisters(IRBuilder<> &builder, Function &thunk,
                                  ArrayRef<Value *> arguments) {
  CallInst *call = builder.CreateCall(&thunk, arguments);
  call->setCallingConv(thunk.getCallingConv());
  if (thunk.hasFnAttribute(SavesAll))
    call->addFnAttr(thunk.getFnAttribute(SavesAll));
  return call;
}

} // namespace instr::machine
