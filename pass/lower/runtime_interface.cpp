#include "lower/runtime_interface.h"

#include "abi/link_hint.h"
#include "lower/unchecked_access.h"
#include "lower/watched_calls.h"
#include "support/target_features.h"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace instr {
namespace {

// Constructors with this priority run before any that a program may declare.
constexpr int FirstPriority = 0;
constexpr uint64_t FunctionAlignment = 16;
// The index of `bias_offset` among the fields of struct instr_image.
constexpr unsigned BiasOffsetField = 5;

// Tools such as `objcopy --localize-hidden` make hidden symbols local to their object. A reference
// to such a symbol breaks when the linker discards its COMDAT group in favour of another object's.
// So the definitions of an image form one group, and no code outside the group names a hidden
// symbol in it.
void addToImageGroup(GlobalObject &object) {
  object.setComdat(object.getParent()->getOrInsertComdat("__instr_image"));
}

GlobalVariable *defineVariable(Module &module, StringRef name, Constant *value,
                               GlobalValue::VisibilityTypes visibility) {
  auto *variable = new GlobalVariable(module, value->getType(), /*isConstant=*/false,
                                      GlobalValue::LinkOnceODRLinkage, value, name);
  variable->setVisibility(visibility);
  addToImageGroup(*variable);
  exemptFromSanitizers(*variable);
  return variable;
}

} // namespace

RuntimeInterface::RuntimeInterface(Module &module)
    : module(module), processor(Machine::of(module)), mayBeLibrary(mayBeSharedLibrary(module)) {
  IRBuilder<> builder(module.getContext());
  PointerType *pointer = builder.getPtrTy();
  IntegerType *word = builder.getIntPtrTy(module.getDataLayout());
  bias = defineVariable(module, "__instr_bias", ConstantInt::get(word, 0),
                        GlobalValue::ProtectedVisibility);
  bias->setThreadLocalMode(mayBeLibrary ? GlobalValue::GeneralDynamicTLSModel
                                        : GlobalValue::InitialExecTLSModel);
  // Under ThinLTO, another file may be left with a reference that has no type, which GNU ld and
  // gold take for an ordinary variable.
  if (mayBeLibrary)
    module.appendModuleInlineAsm(".type __instr_bias,@tls_object");
  if (mayBeLibrary || machine().loadsByName())
    appendToCompilerUsed(module, bias);

  Function *locate = define("__instr_thread_bias", FunctionType::get(pointer, false));
  Type *byte = builder.getInt8Ty();
  GlobalVariable *definition = defineVariable(
      module, "__instr_image",
      ConstantStruct::getAnon(
          {builder.getInt64(0), sectionBound("__start_" INSTR_MODULES_SECTION, byte),
           sectionBound("__stop_" INSTR_MODULES_SECTION, byte), locate,
           ConstantPointerNull::get(pointer), ConstantInt::get(word, machine().offsetOfZero())}),
      GlobalValue::HiddenVisibility);
  definition->setAlignment(Align(8));
  definition->setSection(INSTR_IMAGE_SECTION);
  appendToUsed(module, definition);
  image = sectionBound("__start_" INSTR_IMAGE_SECTION, definition->getValueType());
  image->setAlignment(Align(8));
  builder.SetInsertPoint(&locate->getEntryBlock());
  builder.CreateRet(builder.CreateIntToPtr(
      builder.CreateAdd(machine().loadThreadPointer(builder), loadBiasOffset(builder)), pointer));

  Function *start = define("__instr_start", FunctionType::get(builder.getVoidTy(), false));
  builder.SetInsertPoint(&start->getEntryBlock());
  builder.CreateCall(runtime(INSTR_LINK_HINT, {}));
  const auto [offset, descriptor] = findOwnBias(builder);
  const SmallVector<Value *, 3> arguments{image, offset,
                                          builder.CreateIntToPtr(descriptor, pointer)};
  builder.CreateCall(runtime("__instr_register_image", arguments), arguments);
  builder.CreateRetVoid();
  Function *stop = defineForwarder("__instr_stop", "__instr_unregister", {}, true);
  for (Function *function : {locate, start, stop})
    addToImageGroup(*function);
  appendToGlobalCtors(module, start, FirstPriority, start);
  appendToGlobalDtors(module, stop, FirstPriority, stop);
}

// Returns the offset of `__instr_bias` from the thread pointer, and its TLS descriptor. An
// executable has no descriptor, and gets the offset twice. A shared library uses one because,
// unlike the initial-exec model, it lets the dynamic loader keep the library's variables out of
// static TLS.
std::pair<Value *, Value *> RuntimeInterface::findOwnBias(IRBuilder<> &builder) {
  if (mayBeLibrary)
    return machine().callTlsDescriptor(builder, *bias);
  Value *address =
      builder.CreatePtrToInt(builder.CreateThreadLocalAddress(bias), bias->getValueType());
  Value *offset = builder.CreateSub(address, machine().loadThreadPointer(builder));
  return {offset, offset};
}

Value *RuntimeInterface::loadBiasOffset(IRBuilder<> &builder) const {
  return loadUnchecked(builder, bias->getValueType(),
                       builder.CreateStructGEP(image->getValueType(), image, BiasOffsetField));
}

GlobalVariable *RuntimeInterface::sectionBound(const Twine &name, Type *type) {
  auto *bound =
      new GlobalVariable(module, type, false, GlobalValue::ExternalLinkage, nullptr, name);
  bound->setVisibility(GlobalValue::HiddenVisibility);
  return bound;
}

Function *RuntimeInterface::define(StringRef name, FunctionType *type) {
  Function *function =
      Function::createWithDefaultAttr(type, GlobalValue::LinkOnceODRLinkage, 0, name, &module);
  function->setVisibility(GlobalValue::HiddenVisibility);
  function->addFnAttr(Attribute::NoUnwind);
  function->addFnAttr(Attribute::NoInline);
  function->addFnAttr(Attribute::NoProfile);
  function->addFnAttr(Attribute::NoSanitizeCoverage);
  function->addFnAttr(Attribute::DisableSanitizerInstrumentation);
  BasicBlock::Create(module.getContext(), "", function);
  return function;
}

FunctionCallee RuntimeInterface::runtime(StringRef name, ArrayRef<Value *> arguments) {
  return declareRuntimeFunction(
      module, name,
      FunctionType::get(Type::getVoidTy(module.getContext()), typesOf(arguments), false));
}

Function *RuntimeInterface::defineForwarder(StringRef name, StringRef callee,
                                            ArrayRef<Type *> parameters, bool passImage) {
  Function *function =
      define(name, FunctionType::get(Type::getVoidTy(module.getContext()), parameters, false));
  SmallVector<Value *, 4> arguments(make_pointer_range(function->args()));
  if (passImage)
    arguments.push_back(image);
  IRBuilder<> builder(&function->getEntryBlock());
  // This must not be a tail call. LLVM 19 would restore the registers that a thunk preserves before
  // the jump, and the callee could then clobber them.
  builder.CreateCall(runtime(callee, arguments), arguments)->setTailCallKind(CallInst::TCK_NoTail);
  builder.CreateRetVoid();
  return function;
}

void RuntimeInterface::callThunk(IRBuilder<> &builder, StringRef callee,
                                 ArrayRef<Value *> arguments, bool passImage) {
  const std::string name = (callee + "_thunk").str();
  Function *thunk = module.getFunction(name);
  if (!thunk) {
    thunk = defineForwarder(name, callee, typesOf(arguments), passImage);
    machine().preserveRegisters(*thunk, /*calleeUsesVectors=*/passImage);
  }
  // Unless the call is marked cold, LLVM computes its arguments on the fast path.
  machine().callPreservingRegisters(builder, *thunk, arguments)->addFnAttr(Attribute::Cold);
}

Value *RuntimeInterface::biasWord(IRBuilder<> &builder) const {
  return mayBeLibrary ? loadBiasOffset(builder) : bias;
}

Value *RuntimeInterface::loadBias(IRBuilder<> &builder) const {
  return machine().loadThreadLocal(builder, biasWord(builder));
}

Value *RuntimeInterface::loadBiased(IRBuilder<> &builder, Constant *address) const {
  return machine().addThreadLocal(builder, address, biasWord(builder));
}

Function *RuntimeInterface::thunkForFusedCode(StringRef callee, ArrayRef<Type *> parameters) {
  const std::string name = (callee + "_fused").str();
  Function *thunk = module.getFunction(name);
  if (!thunk) {
    thunk = defineForwarder(name, callee, parameters, /*passImage=*/true);
    machine().preserveForFusedCode(*thunk);
    appendToCompilerUsed(module, thunk); // Only assembly names it.
  }
  return thunk;
}

Value *RuntimeInterface::loadBiased(IRBuilder<> &builder, Constant *address,
                                    const FusedSteps &steps) {
  const Function *thunk = nullptr;
  if (steps.stamp)
    thunk = thunkForFusedCode("__instr_enter", builder.getPtrTy());
  else if (steps.testsBias)
    thunk = thunkForFusedCode("__instr_attach", {});
  return machine().fuse(builder, address, biasWord(builder), steps, thunk);
}

Value *RuntimeInterface::loadTargetSalt(IRBuilder<> &builder) const {
  return loadUnchecked(builder, builder.getInt64Ty(), image);
}

void RuntimeInterface::bracketResolver(Function &resolver) {
  IRBuilder<> builder(&*resolver.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  builder.CreateCall(runtime("__instr_resolver_enter", {}));
  for (BasicBlock &block : resolver) {
    if (!isa<ReturnInst>(block.getTerminator()))
      continue;
    if (CallInst *tail = block.getTerminatingMustTailCall())
      tail->setTailCallKind(CallInst::TCK_None);
    builder.SetInsertPoint(block.getTerminator());
    builder.CreateCall(runtime("__instr_resolver_leave", {}));
  }
}

void RuntimeInterface::addRuntimeHooks() {
  SmallPtrSet<Function *, 4> resolvers;
  for (GlobalIFunc &indirect : module.ifuncs())
    if (Function *resolver = indirect.getResolverFunction(); resolvers.insert(resolver).second)
      bracketResolver(*resolver);

  watchCalls(module, image);
}

// The label's text is placed just before the instr_prefix, so that the prefix can refer to it by a
// constant offset and needs no relocation.
void addTargetLabels(Module &module, Compilation &compilation) {
  IRBuilder<> builder(module.getContext());
  for (Function &function : module) {
    // A program that gives a function a prefix or a section of its own may rely on the bytes that
    // precede it, so such a function gets no label.
    if (!isProfiled(function) || function.isDeclarationForLinker() || function.hasPrefixData() ||
        function.hasFnAttribute("patchable-function-prefix") ||
        (function.hasSection() && !function.getSection().starts_with(".text")) ||
        (function.hasLocalLinkage() && !function.hasAddressTaken()))
      continue;
    std::string label = GlobalValue::dropLLVMManglingEscape(function.getName()).str() + '\0' +
                        labelFile(function.hasLocalLinkage(), module, compilation) + '\0';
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
