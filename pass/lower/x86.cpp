// x86-64 and i386. A signal cannot interrupt an instruction, so each update of a word is a single
// read-modify-write instruction.
#include "abi/counters_abi.h"
#include "lower/machine.h"
#include "lower/unchecked_access.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace instr {
namespace {

// The assembly by which x86-64 sets $0 to the address $1 plus the thread-local word $2.
struct Addition {
  explicit Addition(const Value &value)
      : word(value.getType()->isIntegerTy() ? "%fs:($2)" : "$2"),
        constraints(value.getType()->isIntegerTy() ? "=&r,*m,r,~{flags}" : "=&r,*m,*m,~{flags}"),
        code(("leaq $1, $0\n\taddq " + word + ", $0").str()) {}

  StringRef word;
  StringRef constraints;
  std::string code;
};

// Returns assembly that runs `code` if a word is 0. That code goes to the end of the section, so
// that the usual path takes no branch.
std::string ifZero(const Twine &word, const Twine &code) {
  return ("\n\tcmpq $$0, " + word +
          "\n\tje .Linstr_zero${:uid}"
          "\n\t.subsection 1"
          "\n.Linstr_zero${:uid}: " +
          code +
          "\n\tjmp .Linstr_back${:uid}"
          "\n\t.previous"
          "\n.Linstr_back${:uid}: ")
      .str();
}

class X86Machine final : public Machine {
public:
  explicit X86Machine(const Module &module)
      : is64Bit(Triple(module.getTargetTriple()).isArch64Bit()),
        registerType(module.getDataLayout().getIntPtrType(module.getContext())) {}

  int64_t shortReach() const override { return 128; }

  void incrementCounter(IRBuilder<> &builder, Value *counter, bool optimised) const override {
    // Inline assembly is slow to compile, and the optimising instruction selector makes a single
    // `incq` of a load, an add and a store.
    if (!is64Bit)
      Machine::incrementCounter(builder, counter, optimised);
    else if (optimised)
      addPlainly(builder, counter, builder.getInt64(1));
    else
      updateShard(builder, "incq $0", "=*m", {counter});
  }

  void addToCounter(IRBuilder<> &builder, Value *counter, Value *amount) const override {
    if (is64Bit) {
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
                               Value *index) const override {
    if (is64Bit)
      updateShard(builder, "incq " + Twine(displacement) + "($0,$1,8)", "r,r",
                  {builder.CreatePtrToInt(base, builder.getInt64Ty()), index});
    else
      Machine::incrementIndexedCounter(builder, base, displacement, index);
  }

  Value *countDown(IRBuilder<> &builder, Value *address) const override {
    return builder.CreateIsNotNull(
        updateShard(builder, "decl $1", "={@ccs},=*m", address, builder.getInt8Ty()));
  }

  // The ABI requires the word at the thread pointer to hold its own address.
  Value *loadThreadPointer(IRBuilder<> &builder) const override {
    return builder.CreateCall(InlineAsm::get(FunctionType::get(registerType, false),
                                             is64Bit ? "mov %fs:0, $0" : "mov %gs:0, $0", "=r",
                                             /*hasSideEffects=*/true));
  }

  // This avoids llvm.threadlocal.address, whose result LLVM would reuse after a call.
  Value *loadThreadLocal(IRBuilder<> &builder, Value *word) const override {
    if (word->getType()->isIntegerTy())
      word = builder.CreateIntToPtr(word, builder.getPtrTy(is64Bit ? SegmentFs : SegmentGs));
    return loadUnchecked(builder, registerType, word);
  }

  // Given a plain load and add, LLVM keeps `address` in a callee-saved register and repeats the
  // addition for each counter.
  Value *addThreadLocal(IRBuilder<> &builder, Constant *address, Value *word) const override {
    if (!is64Bit)
      return Machine::addThreadLocal(builder, address, word);
    const Addition addition(*word);
    CallInst *call = emitAssembly(builder, addition.code, addition.constraints, {address, word},
                                  builder.getPtrTy());
    call->setOnlyReadsMemory();
    return call;
  }

  int64_t offsetOfZero() const override {
    return int64_t{INSTR_ZERO_WORD} * registerType->getBitWidth() / 8;
  }

  std::pair<Value *, Value *> callTlsDescriptor(IRBuilder<> &builder,
                                                const GlobalVariable &variable) const override {
    const char *code = is64Bit ? "lea {0}@tlsdesc(%rip), %rax\n\t"
                                 "mov %rax, %rbx\n\t"
                                 "call *{0}@tlscall(%rax)"
                               : "call 1f\n"
                                 "1:\tpop %ebx\n"
                                 "2:\tadd $$_GLOBAL_OFFSET_TABLE_+(2b-1b), %ebx\n\t"
                                 "lea {0}@tlsdesc(%ebx), %eax\n\t"
                                 "mov %eax, %esi\n\t"
                                 "call *{0}@tlscall(%eax)";
    Value *both = builder.CreateCall(
        InlineAsm::get(FunctionType::get(StructType::get(registerType, registerType), false),
                       formatv(code, variable.getName()).str(),
                       is64Bit ? "={ax},={bx},~{flags}" : "={ax},={si},~{bx},~{flags}",
                       /*hasSideEffects=*/true, /*isAlignStack=*/true));
    return {builder.CreateExtractValue(both, 0), builder.CreateExtractValue(both, 1)};
  }

  bool loadsByName() const override { return false; }

  // On i386 the thunk keeps the C calling convention.
  void preserveRegisters(Function &thunk, bool calleeUsesVectors) const override {
    if (!is64Bit)
      return;
    if (calleeUsesVectors) {
      thunk.setCallingConv(CallingConv::PreserveMost);
    } else {
      thunk.addFnAttr(SavesAll);
      thunk.addFnAttr("target-features", "-mmx,-sse,-x87");
    }
  }

  CallInst *callPreservingRegisters(IRBuilder<> &builder, Function &thunk,
                                    ArrayRef<Value *> arguments) const override {
    CallInst *call = Machine::callPreservingRegisters(builder, thunk, arguments);
    if (thunk.hasFnAttribute(SavesAll))
      call->addFnAttr(thunk.getFnAttribute(SavesAll));
    return call;
  }

  // `fxsave` leaves out the registers that AVX adds, and a direct call reaches only 2 GB.
  bool canFuse(const Function &function) const override {
    return is64Bit && function.getParent()->getCodeModel() != CodeModel::Large &&
           function.hasFnAttribute("target-features") &&
           !function.getFnAttribute("target-features").getValueAsString().contains("+avx");
  }

  // LLVM saves only the general registers. It would put the others in slots that need the caller to
  // align the stack, which fused code does not.
  void preserveForFusedCode(Function &thunk) const override {
    preserveRegisters(thunk, /*calleeUsesVectors=*/false);
    thunk.addFnAttr("stackrealign");
    IRBuilder<> builder(&thunk.getEntryBlock().front());
    AllocaInst *area = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), FxsaveBytes));
    area->setAlignment(Align(16));
    emitAssembly(builder, "fxsave64 $0", "=*m", area, builder.getVoidTy(), Assembly::Volatile);
    builder.SetInsertPoint(thunk.getEntryBlock().getTerminator());
    emitAssembly(builder, "fxrstor64 $0", "*m", area, builder.getVoidTy(), Assembly::Volatile);
  }

  // A stamp is tested in leaf functions too, so its call steps over the red zone.
  Value *fuse(IRBuilder<> &builder, Constant *address, Value *word, const FusedSteps &steps,
              const Function *thunk) const override {
    const Addition addition(*word);
    std::string code = addition.code;
    if (steps.stamp)
      code += ifZero(Twine(*steps.stamp) + "($0)",
                     formatv("leaq -128(%rsp), %rsp\n\t"
                             "pushq %rdi\n\t"
                             "leaq $1, %rdi\n\t"
                             "addq $${0}, %rdi\n\t"
                             "callq {1}\n\t"
                             "popq %rdi\n\t"
                             "leaq 128(%rsp), %rsp\n\t{2}",
                             *steps.stamp, thunk->getName(), addition.code));
    else if (steps.testsBias)
      code = ifZero(addition.word, "callq " + thunk->getName()) + code;
    if (steps.counter)
      code += formatv("\n\tincq {0}($0)", *steps.counter);
    return emitAssembly(builder, code, addition.constraints, {address, word}, builder.getPtrTy(),
                        steps.testsBias ? Assembly::Calling : Assembly::Volatile);
  }

private:
  static constexpr unsigned FxsaveBytes = 512;
  static constexpr const char *SavesAll = "no_caller_saved_registers";
  // LLVM's address spaces for accesses relative to a segment register.
  static constexpr unsigned SegmentGs = 256;
  static constexpr unsigned SegmentFs = 257;

  // Emits inline assembly that touches only the flags and a shard.
  static Value *updateShard(IRBuilder<> &builder, const Twine &code, StringRef constraints,
                            ArrayRef<Value *> operands, Type *result = nullptr) {
    return confineToShard(emitAssembly(builder, code, constraints + ",~{flags}", operands,
                                       result ? result : builder.getVoidTy()));
  }

  const bool is64Bit;
  IntegerType *const registerType;
};

} // namespace

std::unique_ptr<Machine> makeX86(const Module &module) {
  return std::make_unique<X86Machine>(module);
}

} // namespace instr
