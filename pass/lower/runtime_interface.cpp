#include "lower/runtime_interface.h"

#include "abi/link_hint.h"
#include "lower/watched_calls.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace instr {
namespace {

// Before any priority that a program may choose.
constexpr int FirstPriority = 0;
constexpr uint64_t FunctionAlignment = 16;
constexpr unsigned BiasOffsetField = 5; // Of struct instr_image.
constexpr const char *SavesAll = "no_caller_saved_registers";
// LLVM's address spaces.
constexpr unsigned SegmentGs = 256;
constexpr unsigned SegmentFs = 257;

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

Value *loadUnchecked(IRBuilder<> &builder, Type *type, Value *address) {
  LoadInst *load = builder.CreateLoad(type, address);
  load->setNoSanitizeMetadata();
  return load;
}

} // namespace

RuntimeInterface::RuntimeInterface(Module &module)
    : module(module), is64Bit(Triple(module.getTargetTriple()).isArch64Bit()),
      mayBeLibrary(module.getPICLevel() != PICLevel::NotPIC &&
                   module.getPIELevel() == PIELevel::Default) {
  IRBuilder<> builder(module.getContext());
  PointerType *pointer = builder.getPtrTy();
  IntegerType *word = builder.getIntPtrTy(module.getDataLayout());
  bias = defineVariable(module, "__instr_bias", ConstantInt::get(word, 0),
                        GlobalValue::ProtectedVisibility);
  bias->setThreadLocalMode(mayBeLibrary ? GlobalValue::GeneralDynamicTLSModel
                                        : GlobalValue::InitialExecTLSModel);

  Function *locate = define("__instr_thread_bias", FunctionType::get(pointer, false));
  Type *byte = builder.getInt8Ty();
  GlobalVariable *definition =
      defineVariable(module, "__instr_image",
                     ConstantStruct::getAnon(
                         {builder.getInt64(0), sectionBound("__start_" INSTR_MODULES_SECTION, byte),
                          sectionBound("__stop_" INSTR_MODULES_SECTION, byte), locate,
                          ConstantPointerNull::get(pointer),
                          ConstantInt::get(word, INSTR_ZERO_WORD * word->getBitWidth() / 8)}),
                     GlobalValue::HiddenVisibility);
  definition->setAlignment(Align(8));
  definition->setSection(INSTR_IMAGE_SECTION);
  appendToUsed(module, definition);
  image = sectionBound("__start_" INSTR_IMAGE_SECTION, definition->getValueType());
  image->setAlignment(Align(8));
  builder.SetInsertPoint(&locate->getEntryBlock());
  builder.CreateRet(builder.CreateIntToPtr(
      builder.CreateAdd(loadThreadPointer(builder), loadBiasOffset(builder)), pointer));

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

// The variable's distance from the thread pointer, and its descriptor. Unlike the initial-exec
// model, a descriptor leaves the loader free to keep a library's variables out of static TLS.
std::pair<Value *, Value *> RuntimeInterface::findOwnBias(IRBuilder<> &builder) {
  Type *word = bias->getValueType();
  if (!mayBeLibrary) {
    Value *offset =
        builder.CreateSub(builder.CreatePtrToInt(builder.CreateThreadLocalAddress(bias), word),
                          loadThreadPointer(builder));
    return {offset, offset};
  }
  const char *code = is64Bit ? "lea __instr_bias@tlsdesc(%rip), %rax\n\t"
                               "mov %rax, %rbx\n\t"
                               "call *__instr_bias@tlscall(%rax)"
                             : "call 1f\n"
                               "1:\tpop %ebx\n"
                               "2:\tadd $$_GLOBAL_OFFSET_TABLE_+(2b-1b), %ebx\n\t"
                               "lea __instr_bias@tlsdesc(%ebx), %eax\n\t"
                               "mov %eax, %esi\n\t"
                               "call *__instr_bias@tlscall(%eax)";
  Value *both = builder.CreateCall(
      InlineAsm::get(FunctionType::get(StructType::get(word, word), false), code,
                     is64Bit ? "={ax},={bx},~{flags}" : "={ax},={si},~{bx},~{flags}",
                     /*hasSideEffects=*/true, /*isAlignStack=*/true));
  appendToCompilerUsed(module, bias);
  return {builder.CreateExtractValue(both, 0), builder.CreateExtractValue(both, 1)};
}

Value *RuntimeInterface::loadFromThread(IRBuilder<> &builder, Value *offset) const {
  return loadUnchecked(
      builder, bias->getValueType(),
      builder.CreateIntToPtr(offset, builder.getPtrTy(is64Bit ? SegmentFs : SegmentGs)));
}

// The first word there points to itself.
Value *RuntimeInterface::loadThreadPointer(IRBuilder<> &builder) const {
  return builder.CreateCall(InlineAsm::get(FunctionType::get(bias->getValueType(), false),
                                           is64Bit ? "mov %fs:0, $0" : "mov %gs:0, $0", "=r",
                                           /*hasSideEffects=*/true));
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
  // LLVM 19 would restore a thunk's registers and then jump, so the callee could clobber them.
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
    if (is64Bit && passImage) {
      thunk->setCallingConv(CallingConv::PreserveMost);
    } else if (is64Bit) {
      thunk->addFnAttr(SavesAll);
      thunk->addFnAttr("target-features", "-mmx,-sse,-x87");
    }
  }
  CallInst *call = builder.CreateCall(thunk, arguments);
  call->setCallingConv(thunk->getCallingConv());
  if (thunk->hasFnAttribute(SavesAll))
    call->addFnAttr(thunk->getFnAttribute(SavesAll));
  // Else the arguments' addresses are worked out on the fast path.
  call->addFnAttr(Attribute::Cold);
}

// Without llvm.threadlocal.address, whose result LLVM would keep across a call that moves a fiber
// to another thread.
Value *RuntimeInterface::loadBias(IRBuilder<> &builder) const {
  return mayBeLibrary ? loadFromThread(builder, loadBiasOffset(builder))
                      : loadUnchecked(builder, bias->getValueType(), bias);
}

// Left to itself, LLVM keeps the unbiased address in a callee-saved register, and adds it up again
// for each counter.
Value *RuntimeInterface::loadBiased(IRBuilder<> &builder, Constant *address) const {
  // By way of integers: the result lies outside the variable that `address` points into.
  if (!is64Bit || builder.GetInsertBlock()->getParent()->hasOptNone())
    return builder.CreateIntToPtr(
        builder.CreateAdd(loadBias(builder), builder.CreatePtrToInt(address, bias->getValueType())),
        builder.getPtrTy());
  const SmallVector<Value *, 2> operands{address, mayBeLibrary ? loadBiasOffset(builder) : bias};
  CallInst *call = builder.CreateCall(
      InlineAsm::get(FunctionType::get(builder.getPtrTy(), typesOf(operands), false),
                     mayBeLibrary ? "leaq $1, $0\n\taddq %fs:($2), $0"
                                  : "leaq $1, $0\n\taddq $2, $0",
                     mayBeLibrary ? "=&r,*m,r,~{flags}" : "=&r,*m,*m,~{flags}",
                     /*hasSideEffects=*/false),
      operands);
  for (const auto &[i, operand] : enumerate(operands))
    if (operand->getType()->isPointerTy())
      call->addParamAttr(
          i, Attribute::get(builder.getContext(), Attribute::ElementType, builder.getInt64Ty()));
  call->setOnlyReadsMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  call->setNoSanitizeMetadata();
  return call;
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

  watchCalls(module);
}

// The label itself goes in front too, so that the prefix needs no relocation.
void addTargetLabels(Module &module, Compilation &compilation) {
  IRBuilder<> builder(module.getContext());
  for (Function &function : module) {
    // Where a program places functions itself, it may count on what lies before them.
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
