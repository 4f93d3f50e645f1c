#include "image.h"

#include "link_hint.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace instr {
namespace {

// Before any priority that a program may choose.
constexpr int FirstPriority = 0;
constexpr uint64_t FunctionAlignment = 16;

void share(GlobalObject &object) {
  object.setLinkage(GlobalValue::LinkOnceODRLinkage);
  object.setVisibility(GlobalValue::HiddenVisibility);
  object.setComdat(object.getParent()->getOrInsertComdat(object.getName()));
}

GlobalVariable *defineVariable(Module &module, StringRef name, Constant *value) {
  auto *variable = new GlobalVariable(module, value->getType(), /*isConstant=*/false,
                                      GlobalValue::LinkOnceODRLinkage, value, name);
  share(*variable);
  exemptFromSanitizers(*variable);
  return variable;
}

Value *loadUnchecked(IRBuilder<> &builder, Type *type, Value *address) {
  LoadInst *load = builder.CreateLoad(type, address);
  load->setNoSanitizeMetadata();
  return load;
}

bool needsResync(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  return callee && callee->isDeclaration() && is_contained({"dlclose", "_Fork"}, callee->getName());
}

} // namespace

SmallVector<Type *, 4> typesOf(ArrayRef<Value *> values) {
  SmallVector<Type *, 4> types;
  for (const Value *value : values)
    types.push_back(value->getType());
  return types;
}

void exemptFromSanitizers(GlobalVariable &variable) {
  GlobalValue::SanitizerMetadata exemption;
  exemption.NoAddress = true;
  exemption.NoHWAddress = true;
  variable.setSanitizerMetadata(exemption);
}

Image::Image(Module &module) : module(module) {
  IRBuilder<> builder(module.getContext());
  PointerType *pointer = builder.getPtrTy();
  bias = defineVariable(module, "__instr_bias",
                        ConstantInt::get(builder.getIntPtrTy(module.getDataLayout()), 0));
  // The general model may call malloc, which may be instrumented.
  bias->setThreadLocalMode(GlobalValue::InitialExecTLSModel);

  Function *locate = define("__instr_thread_bias", FunctionType::get(pointer, false));
  builder.SetInsertPoint(&locate->getEntryBlock());
  builder.CreateRet(builder.CreateThreadLocalAddress(bias));

  image = defineVariable(
      module, "__instr_image",
      ConstantStruct::getAnon({builder.getInt64(0), sectionBound("__start_" INSTR_MODULES_SECTION),
                               sectionBound("__stop_" INSTR_MODULES_SECTION), locate,
                               ConstantPointerNull::get(pointer)}));
  image->setAlignment(Align(8));

  Function *start = defineForwarder("__instr_start", "__instr_register", {}, true);
  Function *stop = defineForwarder("__instr_stop", "__instr_unregister", {}, true);
  builder.SetInsertPoint(&start->getEntryBlock().front());
  builder.CreateCall(runtime(INSTR_LINK_HINT, {}));
  appendToGlobalCtors(module, start, FirstPriority, start);
  appendToGlobalDtors(module, stop, FirstPriority, stop);
}

Constant *Image::sectionBound(const Twine &name) {
  auto *bound = new GlobalVariable(module, Type::getInt8Ty(module.getContext()), false,
                                   GlobalValue::ExternalLinkage, nullptr, name);
  bound->setVisibility(GlobalValue::HiddenVisibility);
  return bound;
}

Function *Image::define(StringRef name, FunctionType *type) {
  Function *function =
      Function::createWithDefaultAttr(type, GlobalValue::LinkOnceODRLinkage, 0, name, &module);
  share(*function);
  function->addFnAttr(Attribute::NoUnwind);
  function->addFnAttr(Attribute::NoInline);
  function->addFnAttr(Attribute::NoProfile);
  function->addFnAttr(Attribute::NoSanitizeCoverage);
  function->addFnAttr(Attribute::DisableSanitizerInstrumentation);
  BasicBlock::Create(module.getContext(), "", function);
  return function;
}

// Bound at load time: lazy binding needs more stack than a thread may have, and does not work yet
// in an ifunc resolver.
FunctionCallee Image::runtime(StringRef name, ArrayRef<Value *> arguments) {
  LLVMContext &context = module.getContext();
  return module.getOrInsertFunction(
      name, FunctionType::get(Type::getVoidTy(context), typesOf(arguments), false),
      AttributeList::get(context, AttributeList::FunctionIndex,
                         {Attribute::NoUnwind, Attribute::NonLazyBind}));
}

Function *Image::defineForwarder(StringRef name, StringRef callee, ArrayRef<Type *> parameters,
                                 bool passImage) {
  Function *function =
      define(name, FunctionType::get(Type::getVoidTy(module.getContext()), parameters, false));
  SmallVector<Value *, 3> arguments(make_pointer_range(function->args()));
  if (passImage)
    arguments.push_back(image);
  IRBuilder<> builder(&function->getEntryBlock());
  builder.CreateCall(runtime(callee, arguments), arguments);
  builder.CreateRetVoid();
  return function;
}

void Image::callThunk(IRBuilder<> &builder, StringRef callee, ArrayRef<Value *> arguments,
                      bool passImage) {
  const std::string name = (callee + "_thunk").str();
  Function *thunk = module.getFunction(name);
  if (!thunk) {
    thunk = defineForwarder(name, callee, typesOf(arguments), passImage);
    if (Triple(module.getTargetTriple()).isArch64Bit())
      thunk->setCallingConv(CallingConv::PreserveMost);
  }
  builder.CreateCall(thunk, arguments)->setCallingConv(thunk->getCallingConv());
}

// Without llvm.threadlocal.address, whose result LLVM would keep across a call that moves a fiber
// to another thread.
Value *Image::loadBias(IRBuilder<> &builder) const {
  return loadUnchecked(builder, bias->getValueType(), bias);
}

Value *Image::loadTargetSalt(IRBuilder<> &builder) const {
  return loadUnchecked(builder, builder.getInt64Ty(), image);
}

void Image::bracketResolver(Function &resolver) {
  IRBuilder<> builder(&*resolver.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Type *word = bias->getValueType();
  const Triple target(module.getTargetTriple());
  const bool inLibrary =
      module.getPICLevel() != PICLevel::NotPIC && module.getPIELevel() == PIELevel::Default;
  const char *code = nullptr;
  if (target.getArch() == Triple::x86_64)
    code = "mov __instr_bias@gottpoff(%rip), $0";
  else if (target.getArch() == Triple::x86 && !inLibrary)
    code = "mov $$__instr_bias@ntpoff, $0";
  if (!code)
    return;
  Value *offset =
      builder.CreateCall(InlineAsm::get(FunctionType::get(word, false), code, "=r", false));
  builder.CreateCall(runtime("__instr_resolver_enter", offset), offset);
  appendToCompilerUsed(module, bias);

  for (BasicBlock &block : resolver) {
    if (!isa<ReturnInst>(block.getTerminator()))
      continue;
    if (CallInst *tail = block.getTerminatingMustTailCall())
      tail->setTailCallKind(CallInst::TCK_None);
    builder.SetInsertPoint(block.getTerminator());
    builder.CreateCall(runtime("__instr_resolver_leave", {}));
  }
}

void Image::addRuntimeHooks() {
  SmallPtrSet<Function *, 4> resolvers;
  for (GlobalIFunc &indirect : module.ifuncs())
    if (Function *resolver = indirect.getResolverFunction(); resolvers.insert(resolver).second)
      bracketResolver(*resolver);

  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&instruction);
          call && !call->isMustTailCall() && needsResync(*call))
        IRBuilder<>(call->getNextNode()).CreateCall(runtime("__instr_resync", {}));
}

// The label itself goes in front too, so that the prefix needs no relocation.
void addTargetLabels(Module &module, Unit &unit) {
  IRBuilder<> builder(module.getContext());
  for (Function &function : module) {
    // Where a program places functions itself, it may count on what lies before them.
    if (!isProfiled(function) || function.isDeclarationForLinker() || function.hasPrefixData() ||
        function.hasFnAttribute("patchable-function-prefix") ||
        (function.hasSection() && !function.getSection().starts_with(".text")) ||
        (function.hasLocalLinkage() && !function.hasAddressTaken()))
      continue;
    std::string label = GlobalValue::dropLLVMManglingEscape(function.getName()).str() + '\0' +
                        labelFile(function.hasLocalLinkage(), module, unit) + '\0';
    const uint64_t id = instr_name_id(label.data(), label.size());
    const uint64_t size =
        alignTo(label.size() + sizeof(instr_prefix),
                std::max(FunctionAlignment, function.getAlign().valueOrOne().value()));
    label.resize(size - sizeof(instr_prefix));
    function.setPrefixData(ConstantStruct::getAnon(
        {ConstantDataArray::getString(module.getContext(), label, /*AddNull=*/false),
         builder.getInt64(id), builder.getInt32(-static_cast<uint32_t>(size)),
         builder.getInt32(INSTR_PREFIX_MAGIC)},
        /*Packed=*/true));
  }
}

} // namespace instr
