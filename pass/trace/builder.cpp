#include "trace/builder.h"

#include "support/globals.h"
#include "support/target_features.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {

OwnBuilder::OwnBuilder(Instruction *position)
    : IRBuilder(position->getContext(), ConstantFolder(),
                IRBuilderCallbackInserter([](Instruction *own) { own->setNoSanitizeMetadata(); })),
      word(getIntPtrTy(position->getModule()->getDataLayout())) {
  SetInsertPoint(position);
}

Value *OwnBuilder::toWord(Value *value) {
  return value->getType()->isPointerTy() ? CreatePtrToInt(value, word)
                                         : CreateZExtOrTrunc(value, word);
}

Value *OwnBuilder::at(Value *base, int64_t offset) {
  return offset ? CreatePtrAdd(base, ConstantInt::getSigned(word, offset)) : base;
}

// The load is volatile, since a signal handler or another thread may change the runtime's state,
// and link-time optimisation would not know that.
Value *OwnBuilder::load(Type *type, Value *base, int64_t offset) {
  return CreateAlignedLoad(type, at(base, offset), Align(1), /*isVolatile=*/true);
}

Value *OwnBuilder::peek(Type *type, Value *base, int64_t offset) {
  return CreateAlignedLoad(type, at(base, offset), Align(1));
}

void OwnBuilder::store(Value *value, Value *base, int64_t offset) {
  CreateAlignedStore(value, at(base, offset), Align(1), /*isVolatile=*/true);
}

void OwnBuilder::count(Value *counter, uint64_t amount) {
  CreateStore(CreateAdd(CreateLoad(getInt64Ty(), counter), getInt64(amount)), counter);
}

Value *OwnBuilder::join(Value *one, BasicBlock *from, Value *other, BasicBlock *otherFrom) {
  PHINode *joined = CreatePHI(one->getType(), 2);
  joined->addIncoming(one, from);
  joined->addIncoming(other, otherFrom);
  return joined;
}

CallInst *OwnBuilder::callRuntime(StringRef name, Type *result, ArrayRef<Value *> arguments) {
  FunctionType *type = FunctionType::get(result, typesOf(arguments), false);
  return CreateCall(declareRuntimeFunction(*BB->getModule(), name, type), arguments);
}

static Function *defineThunk(Module &module, const Twine &name, StringRef callee,
                             FunctionType *type) {
  Function *thunk =
      Function::createWithDefaultAttr(type, GlobalValue::LinkOnceODRLinkage, 0, name, &module);
  keepOnePerImage(*thunk);
  for (const auto attribute : {Attribute::NoUnwind, Attribute::NoInline, Attribute::Cold,
                               Attribute::DisableSanitizerInstrumentation})
    thunk->addFnAttr(attribute);
  thunk->setCallingConv(CallingConv::PreserveMost);
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", thunk));
  CallInst *call = builder.CreateCall(declareRuntimeFunction(module, callee, type),
                                      SmallVector<Value *>(make_pointer_range(thunk->args())));
  // LLVM 19 would restore the registers before a tail call, and the callee could clobber them.
  call->setTailCallKind(CallInst::TCK_NoTail);
  builder.Insert(
      ReturnInst::Create(module.getContext(), call->getType()->isVoidTy() ? nullptr : call));
  return thunk;
}

CallInst *OwnBuilder::callRarely(StringRef name, Type *result, ArrayRef<Value *> arguments) {
  if (!word->isIntegerTy(64))
    return callRuntime(name, result, arguments);
  Module &module = *BB->getModule();
  const std::string thunkName = (name + "_thunk").str();
  Function *thunk = module.getFunction(thunkName);
  if (!thunk)
    thunk =
        defineThunk(module, thunkName, name, FunctionType::get(result, typesOf(arguments), false));
  CallInst *call = CreateCall(thunk, arguments);
  call->setCallingConv(thunk->getCallingConv());
  return call;
}

void OwnBuilder::enterUnlikely(Value *condition) {
  SetInsertPoint(SplitBlockAndInsertIfThen(condition, GetInsertPoint(), /*Unreachable=*/false,
                                           MDBuilder(Context).createUnlikelyBranchWeights()));
}

void OwnBuilder::branchUnlikely(Value *condition, BasicBlock *rare, BasicBlock *usual) {
  CreateCondBr(condition, rare, usual, MDBuilder(Context).createUnlikelyBranchWeights());
}

GlobalVariable *defineData(Module &module, Constant *value, bool isConstant) {
  GlobalVariable *variable = definePrivate(module, value, isConstant, "__instr_data");
  variable->setAlignment(Align(8));
  return variable;
}

GlobalVariable *threadPointer(Module &module, StringRef name, size_t stateSize) {
  // A library's own initial-exec variable would force all its others into static TLS, where dlopen
  // has little room. So it uses the runtime's.
  if (mayBeSharedLibrary(module))
    return new GlobalVariable(module, PointerType::getUnqual(module.getContext()), false,
                              GlobalValue::ExternalLinkage, nullptr, name + "_common", nullptr,
                              GlobalValue::InitialExecTLSModel);
  Type *state = ArrayType::get(Type::getInt8Ty(module.getContext()), stateSize);
  GlobalVariable *blank = defineData(module, Constant::getNullValue(state), false);
  blank->setName(name + "_blank");
  keepOnePerImage(*blank);
  GlobalVariable *pointer = defineData(module, blank, false);
  pointer->setName(name);
  keepOnePerImage(*pointer);
  pointer->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
  return pointer;
}

} // namespace instr
