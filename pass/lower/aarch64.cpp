// AArch64. A signal handler that ran between a plain load and store of a counter would lose all
// that it added. So an update is one `stadd` where the processor is known to have that. Elsewhere
// it is an exclusive load and store, which a return from the kernel makes fail and start again.
#include "lower/machine.h"
#include "support/may_not_return.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAArch64.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace instr {
namespace {

// Whether the instruction is an exclusive load without its store, or such a store without its load.
bool isHalfOfExclusivePair(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (!call)
    return false;
  if (const auto *assembly = dyn_cast<InlineAsm>(call->getCalledOperand())) {
    const StringRef code = assembly->getAsmString();
    const auto has = [&](StringRef start) { return code.contains_insensitive(start); };
    return (has("ldx") || has("ldax")) != (has("stx") || has("stlx"));
  }
  return is_contained({Intrinsic::aarch64_ldxr, Intrinsic::aarch64_ldaxr, Intrinsic::aarch64_ldxp,
                       Intrinsic::aarch64_ldaxp, Intrinsic::aarch64_stxr, Intrinsic::aarch64_stlxr,
                       Intrinsic::aarch64_stxp, Intrinsic::aarch64_stlxp},
                      call->getIntrinsicID());
}

// Finds the functions that may run between the program's own exclusive load and store. Those are
// the ones that have either, the callers of those that have only one, and all that they call.
DenseSet<const Function *> findOwnExclusives(const Module &module) {
  SetVector<const Function *> found;
  for (const Function &function : module) {
    const auto halves = count_if(instructions(function), isHalfOfExclusivePair);
    if (halves)
      found.insert(&function);
    if (halves == 1)
      for (const User *user : function.users())
        if (const auto *call = dyn_cast<CallBase>(user))
          found.insert(call->getFunction());
  }
  for (size_t i = 0; i < found.size(); i++)
    for (const Instruction &instruction : instructions(*found[i]))
      if (const Function *callee = definedCallee(instruction))
        found.insert(callee);
  return {found.begin(), found.end()};
}

class AArch64Machine final : public Machine {
public:
  explicit AArch64Machine(const Module &module) : withOwnExclusives(findOwnExclusives(module)) {}

  int64_t shortReach() const override { return sizeof(uint64_t); }

  void addToCounter(IRBuilder<> &builder, Value *counter, Value *amount) const override {
    const Function *function = builder.GetInsertBlock()->getParent();
    if (withOwnExclusives.contains(function)) {
      addPlainly(builder, counter, amount);
      return;
    }
    Type *word = builder.getInt64Ty();
    Value *address = builder.CreatePtrToInt(counter, word);
    if (hasLse(*function))
      confineToShard(emitAssembly(builder, "stadd ${1:x}, [$0]", "r,r", {address, amount},
                                  builder.getVoidTy()));
    else
      confineToShard(emitAssembly(builder,
                                  "ldxr $0, [$2]\n\t"
                                  "add $0, $0, $3\n\t"
                                  "stxr ${1:w}, $0, [$2]\n\t"
                                  "cbnz ${1:w}, .-12",
                                  isa<ConstantInt>(amount) && cast<ConstantInt>(amount)->isOne()
                                      ? "=&r,=&r,r,I"
                                      : "=&r,=&r,r,r",
                                  {address, amount}, StructType::get(word, builder.getInt32Ty())));
  }

  bool mayShareUpdates(const Function &function) const override {
    return !withOwnExclusives.contains(&function);
  }

  // A handler that interrupts this only moves the next sample.
  Value *countDown(IRBuilder<> &builder, Value *address) const override {
    return builder.CreateIsNeg(addPlainly(builder, address, builder.getInt32(UINT32_MAX)));
  }

  // LLVM would read the register once in a function.
  Value *loadThreadPointer(IRBuilder<> &builder) const override {
    CallInst *pointer = emitAssembly(builder, "mrs $0, tpidr_el0", "=r", {}, builder.getInt64Ty());
    pointer->setOnlyReadsMemory();
    return pointer;
  }

  Value *loadThreadLocal(IRBuilder<> &builder, Value *word) const override {
    Type *type = builder.getInt64Ty();
    if (const auto *variable = dyn_cast<GlobalVariable>(word)) {
      CallInst *value = emitAssembly(builder,
                                     formatv("adrp $0, :gottprel:{0}\n\t"
                                             "ldr $0, [$0, :gottprel_lo12:{0}]\n\t"
                                             "ldr $0, [$1, $0]",
                                             variable->getName()),
                                     "=&r,r", loadThreadPointer(builder), type);
      value->setOnlyReadsMemory();
      return value;
    }
    LoadInst *value = builder.CreateLoad(
        type, builder.CreateIntToPtr(builder.CreateAdd(loadThreadPointer(builder), word),
                                     builder.getPtrTy()));
    value->setNoSanitizeMetadata();
    return builder.CreateSelect(builder.CreateIsNull(word), builder.getInt64(0), value);
  }

  // No word at a fixed distance from the thread pointer is sure to be 0, so loadThreadLocal tests
  // for this offset.
  int64_t offsetOfZero() const override { return 0; }

  std::pair<Value *, Value *> callTlsDescriptor(IRBuilder<> &builder,
                                                const GlobalVariable &variable) const override {
    Type *word = builder.getInt64Ty();
    Value *both = emitAssembly(builder,
                               formatv("adrp x0, :tlsdesc:{0}\n\t"
                                       "ldr x1, [x0, :tlsdesc_lo12:{0}]\n\t"
                                       "add x0, x0, :tlsdesc_lo12:{0}\n\t"
                                       "mov x2, x0\n\t"
                                       ".tlsdesccall {0}\n\t"
                                       "blr x1",
                                       variable.getName()),
                               "={x0},={x2},~{x1},~{lr},~{cc}", {}, StructType::get(word, word));
    return {builder.CreateExtractValue(both, 0), builder.CreateExtractValue(both, 1)};
  }

  bool loadsByName() const override { return true; }

  void preserveRegisters(Function &thunk, bool /*calleeUsesVectors*/) const override {
    thunk.setCallingConv(CallingConv::PreserveMost);
  }

private:
  static bool hasLse(const Function &function) {
    return is_contained(split(function.getFnAttribute("target-features").getValueAsString(), ','),
                        "+lse");
  }

  // An update between the program's own exclusive load and store would make that store fail every
  // time. So these functions count with plain loads and stores.
  const DenseSet<const Function *> withOwnExclusives;
};

} // namespace

std::unique_ptr<Machine> makeAArch64(const Module &module) {
  return std::make_unique<AArch64Machine>(module);
}

} // namespace instr
