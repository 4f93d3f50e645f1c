#include "transform/cpuid.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {
namespace {

constexpr StringLiteral AnswerName = "__instr_has_avx2";
constexpr StringLiteral AskerName = "__instr_ask_avx2";
enum Answer : uint8_t { NotAsked, No, Yes };

// CPUID's leaves, and the bits that are needed of each.
constexpr uint32_t BasicLeaf = 1;
constexpr uint32_t ExtendedLeaf = 7;
constexpr uint32_t VendorLeaf = 0x80000001; // Every x86-64 processor has it.
// MOVBE, POPCNT, OSXSAVE and AVX.
constexpr uint32_t BasicEcx = 1U << 22 | 1U << 23 | 1U << 27 | 1U << 28;
constexpr uint32_t ExtendedEbx = 1U << 3 | 1U << 5 | 1U << 8; // BMI1, AVX2, BMI2.
constexpr uint32_t VendorEcx = 1U << 5;                       // LZCNT.
constexpr uint32_t SavedState = 1U << 1 | 1U << 2;            // The kernel saves XMM and YMM.
enum ResultRegister : uint8_t { Eax, Ebx, Ecx };

// Each module has its own answer. A shared, hidden one would not survive objcopy --localize-hidden.
GlobalVariable *answerIn(Module &module) {
  if (GlobalVariable *answer = module.getNamedGlobal(AnswerName))
    return answer;
  Type *byte = Type::getInt8Ty(module.getContext());
  auto *answer = new GlobalVariable(module, byte, false, GlobalValue::InternalLinkage,
                                    ConstantInt::get(byte, NotAsked), AnswerName);
  return answer;
}

Value *ask(IRBuilder<> &builder, StringRef instruction, uint32_t leaf, ResultRegister result) {
  Type *word = builder.getInt32Ty();
  auto *type = FunctionType::get(StructType::get(word, word, word, word), {word, word}, false);
  return builder.CreateExtractValue(
      builder.CreateCall(InlineAsm::get(type, instruction, "={ax},={bx},={cx},={dx},0,2", true),
                         {builder.getInt32(leaf), builder.getInt32(0)}),
      result);
}

Function *askerIn(Module &module) {
  if (Function *asker = module.getFunction(AskerName))
    return asker;
  IRBuilder<> builder(module.getContext());
  Function *asker =
      Function::createWithDefaultAttr(FunctionType::get(builder.getVoidTy(), false),
                                      GlobalValue::InternalLinkage, 0, AskerName, &module);
  // Its callers' arguments are still in registers, and so need not be spilled.
  asker->setCallingConv(CallingConv::PreserveAll);
  for (const auto kind : {Attribute::NoUnwind, Attribute::NoInline, Attribute::Cold})
    asker->addFnAttr(kind);

  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", asker));
  BasicBlock *end = BasicBlock::Create(module.getContext(), "", asker);
  PHINode *answer = PHINode::Create(builder.getInt8Ty(), 0, "", end);
  const auto require = [&](Value *condition) {
    BasicBlock *next = BasicBlock::Create(module.getContext(), "", asker, end);
    answer->addIncoming(builder.getInt8(No), builder.GetInsertBlock());
    builder.CreateCondBr(condition, next, end);
    builder.SetInsertPoint(next);
  };
  const auto requireAll = [&](Value *bits, uint32_t wanted) {
    require(builder.CreateICmpEQ(builder.CreateAnd(bits, wanted), builder.getInt32(wanted)));
  };
  require(builder.CreateICmpUGE(ask(builder, "cpuid", 0, Eax), builder.getInt32(ExtendedLeaf)));
  requireAll(ask(builder, "cpuid", BasicLeaf, Ecx), BasicEcx);
  requireAll(ask(builder, "cpuid", ExtendedLeaf, Ebx), ExtendedEbx);
  requireAll(ask(builder, "cpuid", VendorLeaf, Ecx), VendorEcx);
  requireAll(ask(builder, "xgetbv", 0, Eax), SavedState);
  answer->addIncoming(builder.getInt8(Yes), builder.GetInsertBlock());
  builder.CreateBr(end);
  builder.SetInsertPoint(end);
  builder.CreateStore(answer, answerIn(module))->setAtomic(AtomicOrdering::Monotonic);
  builder.CreateRetVoid();
  return asker;
}

Value *answerIs(IRBuilder<> &builder, Answer answer) {
  LoadInst *load =
      builder.CreateLoad(builder.getInt8Ty(), answerIn(*builder.GetInsertBlock()->getModule()));
  load->setAtomic(AtomicOrdering::Monotonic);
  return builder.CreateICmpEQ(load, builder.getInt8(answer));
}

} // namespace

// The first call runs CPUID and caches the answer, so the test works before constructors have run.
Value *hasWideFeatures(IRBuilder<> &builder) {
  Instruction *next = &*builder.GetInsertPoint();
  IRBuilder<> once(
      SplitBlockAndInsertIfThen(answerIs(builder, NotAsked), next, /*Unreachable=*/false,
                                MDBuilder(builder.getContext()).createUnlikelyBranchWeights()));
  once.SetCurrentDebugLocation(builder.getCurrentDebugLocation());
  once.CreateCall(askerIn(*next->getModule()))->setCallingConv(CallingConv::PreserveAll);
  builder.SetInsertPoint(next->getParent(), next->getIterator());
  return answerIs(builder, Yes);
}

} // namespace instr
