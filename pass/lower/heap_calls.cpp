#include "lower/heap_calls.h"

#include "abi/heap_abi.h"
#include "lower/module_data.h"
#include "lower/site_numbers.h"
#include "lower/unchecked_access.h"
#include "sites/heap_functions.h"
#include "support/edge_insertion.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/CallPromotionUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace instr {
namespace {

class HeapProfiler {
public:
  HeapProfiler(Module &module, const InstrumentationState &training, RuntimeInterface &image)
      : module(module), training(training), image(image), sites(module, training),
        builder(module.getContext()), word(builder.getIntPtrTy(module.getDataLayout())),
        unlikely(MDBuilder(module.getContext()).createUnlikelyBranchWeights()) {}

  void run(Function &function) {
    SmallVector<CallBase *> calls;
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction); call && !call->isMustTailCall())
        calls.push_back(call);
    for (CallBase *call : calls) {
      if (call->isIndirectCall())
        watchIndirect(*call);
      else if (const Function *callee = call->getCalledFunction())
        if (const HeapFunction *known = heapFunctionOf(*callee))
          watch(*call, *known);
    }
    sites.markCalls(function);
  }

private:
  // The call is made twice over, so that it stays a tail call for any other target. A member
  // function's `this` is dereferenceable, and such calls are left alone.
  void watchIndirect(CallBase &call) {
    for (const HeapFunction &known : heapFunctions()) {
      if (!known.isOftenIndirect || !known.fits(*call.getFunctionType()) ||
          call.getParamDereferenceableBytes(0) || any_of(call.args(), [&](const Value *argument) {
            return argument->getType() != word && argument->getType() != builder.getPtrTy();
          }))
        continue;
      // A weak reference draws no allocator out of an archive.
      GlobalValue *target = module.getNamedValue(known.name);
      if (!target)
        target = Function::Create(call.getFunctionType(), GlobalValue::ExternalWeakLinkage,
                                  known.name, module);
      if (isa<Function>(target) && heapFunctionOf(*cast<Function>(target)))
        watch(versionCallSite(call, target, nullptr), known);
    }
  }

  void watch(CallBase &call, const HeapFunction &known) {
    if (!known.allocates() && isa<CallInst>(call) && call.getType()->isVoidTy() &&
        call.getCalledFunction() && call.getCalledFunction()->isDeclaration())
      call.setCalledOperand(wrapperOfRelease(call));
    else if (known.roles.front() == HeapFunction::OldBlock)
      watchEnd(call, known.allocates());
    if (known.allocates())
      watchAllocation(call, known);
  }

  // A release needs no site number, so all the calls of one function can share a test. The wrapper
  // ends in a jump, and so the callee sees the program's own return address. It is local, because
  // a tool may rename the callee in one object only.
  Function *wrapperOfRelease(const CallBase &call) {
    Function *callee = call.getCalledFunction();
    Function *&wrapper = wrappers[callee];
    if (wrapper)
      return wrapper;
    wrapper = image.define(("__instr_watch." + callee->getName()).str(), callee->getFunctionType());
    wrapper->setLinkage(GlobalValue::InternalLinkage);
    wrapper->setCallingConv(callee->getCallingConv());
    if (!callee->doesNotThrow())
      wrapper->removeFnAttr(Attribute::NoUnwind);
    IRBuilder<> body(&wrapper->getEntryBlock());
    CallInst *jump =
        body.CreateCall(callee, SmallVector<Value *, 3>(make_pointer_range(wrapper->args())));
    jump->setCallingConv(callee->getCallingConv());
    jump->setTailCallKind(CallInst::TCK_MustTail);
    // Under -mregparm, the attributes say how the arguments are passed.
    for (Argument &argument : wrapper->args())
      if (callee->hasParamAttribute(argument.getArgNo(), Attribute::InReg)) {
        argument.addAttr(Attribute::InReg);
        jump->addParamAttr(argument.getArgNo(), Attribute::InReg);
      }
    body.CreateRetVoid();
    watchEnd(*jump, /*isResized=*/false);
    return wrapper;
  }

  // This comes before the call, since another thread may get the address as soon as it is free.
  void watchEnd(CallBase &call, bool isResized) {
    builder.SetInsertPoint(&call);
    Value *block = call.getArgOperand(0);
    Value *index = builder.CreateAnd(
        builder.CreateLShr(builder.CreatePtrToInt(block, word), INSTR_FILTER_SHIFT),
        INSTR_FILTER_SIZE - 1);
    Type *byte = builder.getInt8Ty();
    Constant *filter = module.getOrInsertGlobal(INSTR_HEAP_FILTER, byte);
    enterIf(builder.CreateIsNotNull(
                loadVolatile(builder, byte, builder.CreateGEP(byte, filter, index))),
            call);
    image.callThunk(builder, "__instr_end_block", {block, ConstantInt::get(word, isResized)},
                    /*passImage=*/true);
  }

  void watchAllocation(CallBase &call, const HeapFunction &known) {
    builder.SetInsertPoint(isa<InvokeInst>(call) ? positionOnEdge(call, 0) : call.getNextNode());
    builder.SetCurrentDebugLocation(call.getDebugLoc());
    const bool isString = known.roles.contains(HeapFunction::String);
    Value *size = ConstantInt::get(word, !isString);
    for (const auto &[role, argument] : zip(known.roles, call.args()))
      if (role == HeapFunction::Factor)
        size = builder.CreateMul(builder.CreateZExtOrTrunc(argument, word), size);

    Value *heap = builder.CreateIntToPtr(
        builder.CreateAdd(loadVolatile(builder, word, wordsPointer()), image.loadBias(builder)),
        builder.getPtrTy());
    image.machine().incrementCounter(builder, heap, /*optimised=*/false);
    Value *countdown =
        builder.CreateConstGEP1_64(builder.getInt8Ty(), heap, offsetof(instr_heap, countdown));
    Value *cost =
        builder.CreateAdd(builder.CreateLShr(size, INSTR_COST_SHIFT), ConstantInt::get(word, 1));
    Value *left = builder.CreateSub(loadVolatile(builder, word, countdown), cost);
    storeVolatile(builder, left, countdown);
    enterIf(builder.CreateIsNeg(left), call);

    Value *block = &call;
    if (known.roles.front() == HeapFunction::Result)
      block = builder.CreateSelect(builder.CreateIsNull(&call),
                                   loadVolatile(builder, builder.getPtrTy(), call.getArgOperand(0)),
                                   ConstantPointerNull::get(builder.getPtrTy()));
    const SmallVector<Value *> arguments{heap, block, size, builder.getInt32(sites.numberOf(call)),
                                         image.descriptor()};
    CallInst *sample = builder.CreateCall(
        image.runtime(isString ? "__instr_sample_string" : "__instr_sample_block", arguments),
        arguments);
    sample->addFnAttr(Attribute::Cold);
    // The runtime starts its walk of the stack from this frame.
    sample->setTailCallKind(CallInst::TCK_NoTail);
  }

  // Moves the builder to a new cold block, which runs first if the condition holds.
  void enterIf(Value *condition, const CallBase &call) {
    builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), false, unlikely));
    builder.SetCurrentDebugLocation(call.getDebugLoc());
  }

  // Defines the heap module, of which the linker keeps one in each image. No code outside its
  // COMDAT group may name a symbol in it, so the words are reached through a section's start.
  Constant *wordsPointer() {
    constexpr StringLiteral Start = "__start_" INSTR_HEAP_SECTION;
    if (GlobalVariable *known = module.getNamedGlobal(Start))
      return known;
    GlobalVariable *words = defineInGroup(
        "__instr_heap_words",
        Constant::getNullValue(ArrayType::get(builder.getInt8Ty(), sizeof(instr_heap))));
    words->setAlignment(Align(64));
    words->addAttribute("bss-section", INSTR_WORDS_SECTION);
    defineInGroup("__instr_heap", words, INSTR_HEAP_SECTION);

    const fb_module empty{"", 0, 0, nullptr, nullptr};
    if (Constant *descriptor = describeModule(module, training, empty, words,
                                              {INSTR_HEAP_COUNTERS, INSTR_HEAP_TABLES, 0}))
      defineInGroup("__instr_heap_module", descriptor, INSTR_MODULES_SECTION);

    auto *start =
        new GlobalVariable(module, word, false, GlobalValue::ExternalLinkage, nullptr, Start);
    start->setVisibility(GlobalValue::HiddenVisibility);
    return start;
  }

  GlobalVariable *defineInGroup(StringRef name, Constant *value, StringRef section = "") {
    GlobalVariable *variable = definePrivate(module, value, false, name);
    variable->setLinkage(GlobalValue::LinkOnceODRLinkage);
    variable->setVisibility(GlobalValue::HiddenVisibility);
    variable->setComdat(module.getOrInsertComdat("__instr_heap"));
    variable->setAlignment(module.getDataLayout().getABITypeAlign(value->getType()));
    if (!section.empty()) {
      variable->setSection(section);
      appendToUsed(module, variable);
    }
    return variable;
  }

  Module &module;
  const InstrumentationState &training;
  RuntimeInterface &image;
  const SiteNumbers sites;
  IRBuilder<> builder;
  IntegerType *const word;
  MDNode *const unlikely;
  DenseMap<const Function *, Function *> wrappers; // By callee.
};

} // namespace

// The calls in a program's own allocator are left alone, as its callers count its blocks.
void profileHeap(Module &module, const InstrumentationState &training, RuntimeInterface &image) {
  const Options &options = training.compilation->options();
  if (options.probesAsCalls || !options.usePaths.empty())
    return;
  HeapProfiler profiler(module, training, image);
  for (Function &function : module)
    if (isProfiled(function) && !heapFunctionOf(function))
      profiler.run(function);
}

} // namespace instr
