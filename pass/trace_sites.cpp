#include "trace_sites.h"

#include "image.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace instr {

// ---- Building ----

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

// Volatile, since a link-time optimiser knows nothing of signal handlers and other threads.
Value *OwnBuilder::load(Type *type, Value *base, int64_t offset) {
  return CreateAlignedLoad(type, at(base, offset), Align(1), /*isVolatile=*/true);
}

void OwnBuilder::store(Value *value, Value *base, int64_t offset) {
  CreateAlignedStore(value, at(base, offset), Align(1), /*isVolatile=*/true);
}

CallInst *OwnBuilder::callRuntime(StringRef name, Type *result, ArrayRef<Value *> arguments) {
  const AttributeList attributes = AttributeList::get(
      Context, AttributeList::FunctionIndex, {Attribute::NoUnwind, Attribute::NonLazyBind});
  return CreateCall(BB->getModule()->getOrInsertFunction(
                        name, FunctionType::get(result, typesOf(arguments), false), attributes),
                    arguments);
}

void OwnBuilder::enterUnlikely(Value *condition) {
  SetInsertPoint(SplitBlockAndInsertIfThen(condition, GetInsertPoint(), /*Unreachable=*/false,
                                           MDBuilder(Context).createUnlikelyBranchWeights()));
}

void OwnBuilder::branchUnlikely(Value *condition, BasicBlock *rare, BasicBlock *usual) {
  CreateCondBr(condition, rare, usual, MDBuilder(Context).createUnlikelyBranchWeights());
}

GlobalVariable *defineData(Module &module, Constant *value, bool isConstant) {
  auto *variable = new GlobalVariable(module, value->getType(), isConstant,
                                      GlobalValue::PrivateLinkage, value, "__instr_data");
  variable->setAlignment(Align(8));
  exemptFromSanitizers(*variable);
  return variable;
}

void shareInImage(GlobalObject &object) {
  object.setLinkage(GlobalValue::LinkOnceODRLinkage);
  object.setVisibility(GlobalValue::HiddenVisibility);
  object.setComdat(object.getParent()->getOrInsertComdat(object.getName()));
}

GlobalVariable *threadPointer(Module &module, StringRef name, size_t stateSize) {
  Type *state = ArrayType::get(Type::getInt8Ty(module.getContext()), stateSize);
  GlobalVariable *blank = defineData(module, Constant::getNullValue(state), false);
  blank->setName(name + "_blank");
  shareInImage(*blank);
  GlobalVariable *pointer = defineData(module, blank, false);
  pointer->setName(name);
  shareInImage(*pointer);
  pointer->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
  return pointer;
}

// ---- Accesses ----

namespace {

class AccessFinder {
public:
  explicit AccessFinder(Instruction &instruction)
      : instruction(instruction), layout(instruction.getModule()->getDataLayout()),
        builder(&instruction) {}

  SmallVector<Access, 2> run() {
    if (auto *load = dyn_cast<LoadInst>(&instruction)) {
      add(load->getPointerOperand(), sizeOf(load->getType()), false);
    } else if (auto *store = dyn_cast<StoreInst>(&instruction)) {
      add(store->getPointerOperand(), sizeOf(store->getValueOperand()->getType()), true);
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
      addUpdate();
    } else if (auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction)) {
      addIntrinsic(*intrinsic);
    } else if (auto *call = dyn_cast<CallBase>(&instruction)) {
      for (unsigned i = 0; i < call->arg_size(); i++)
        if (call->isByValArgument(i))
          add(operand(i), sizeOf(call->getParamByValType(i)), false);
    }
    return std::move(found);
  }

private:
  Value *operand(unsigned index) const { return instruction.getOperand(index); }
  Value *word(uint64_t number) const { return ConstantInt::get(builder.wordType(), number); }
  Value *sizeOf(Type *type) const { return word(layout.getTypeStoreSize(type).getKnownMinValue()); }

  // Other address spaces are relative to a segment register.
  void add(Value *pointer, Value *size, bool isWrite, bool isUpdate = false) {
    if (pointer->getType()->getPointerAddressSpace() == 0 && size != word(0))
      found.push_back({&instruction, &*builder.GetInsertPoint(), pointer, size, isWrite, isUpdate});
  }

  void addUpdate() {
    Value *size = sizeOf(operand(1)->getType());
    add(operand(0), size, false);
    if (isa<AtomicCmpXchgInst>(instruction)) {
      builder.SetInsertPoint(instruction.getNextNode());
      size = builder.CreateSelect(builder.CreateExtractValue(&instruction, 1), size, word(0));
      builder.SetInsertPoint(builder.createAnchor());
    }
    add(operand(0), size, true, true);
  }

  // x86 takes the sign bits of a mask whose elements are wider than a bit.
  Value *laneIsOn(Value *mask, unsigned lane) {
    Value *element = builder.CreateExtractElement(mask, lane);
    Type *bits = builder.getIntNTy(element->getType()->getPrimitiveSizeInBits());
    return builder.CreateIsNeg(builder.CreateBitCast(element, bits));
  }

  void addLanes(Type *type, Value *mask, bool isWrite, function_ref<Value *(unsigned)> address) {
    const auto *vector = cast<FixedVectorType>(type);
    const unsigned lanes = std::min(vector->getNumElements(),
                                    cast<FixedVectorType>(mask->getType())->getNumElements());
    Value *size = sizeOf(vector->getElementType());
    for (unsigned lane = 0; lane < lanes; lane++)
      add(address(lane), builder.CreateSelect(laneIsOn(mask, lane), size, word(0)), isWrite);
  }

  // `where` is the first element's address, or a vector of addresses.
  void addMasked(Type *type, Value *where, Value *mask, bool isWrite) {
    addLanes(type, mask, isWrite, [&](unsigned lane) {
      return where->getType()->isVectorTy()
                 ? builder.CreateExtractElement(where, lane)
                 : builder.CreateConstGEP1_32(type->getScalarType(), where, lane);
    });
  }

  void addPacked(Type *type, Value *pointer, Value *mask, bool isWrite) {
    Type *bits = builder.getIntNTy(cast<FixedVectorType>(type)->getNumElements());
    Value *lanes =
        builder.CreateUnaryIntrinsic(Intrinsic::ctpop, builder.CreateBitCast(mask, bits));
    add(pointer, builder.CreateMul(builder.toWord(lanes), sizeOf(type->getScalarType())), isWrite);
  }

  // The operands are the vector, the base, the indexes, the mask and the scale, in some order.
  void addIndexed(Type *type, Value *base, Value *indexes, Value *mask, bool isWrite) {
    const unsigned count = cast<FixedVectorType>(indexes->getType())->getNumElements();
    if (count < cast<FixedVectorType>(type)->getNumElements())
      type = FixedVectorType::get(type->getScalarType(), count);
    addLanes(type, mask, isWrite, [&](unsigned lane) {
      Value *index = builder.CreateSExtOrTrunc(builder.CreateExtractElement(indexes, lane),
                                               builder.wordType());
      return builder.CreatePtrAdd(base, builder.CreateMul(index, builder.toWord(operand(4))));
    });
  }

  void addTargetIntrinsic(StringRef name) {
    const auto isAny = [&](std::initializer_list<StringRef> prefixes) {
      return any_of(prefixes, [&](StringRef prefix) { return name.starts_with(prefix); });
    };
    if (isAny({"avx.maskload.", "avx2.maskload."}))
      addMasked(instruction.getType(), operand(0), operand(1), false);
    else if (isAny({"avx.maskstore.", "avx2.maskstore."}))
      addMasked(operand(2)->getType(), operand(0), operand(1), true);
    else if (isAny({"sse2.maskmov.dqu"}))
      addMasked(operand(0)->getType(), operand(2), operand(1), true);
    else if (isAny({"sse3.ldu.dq", "avx.ldu.dq"}))
      add(operand(0), sizeOf(instruction.getType()), false);
    else if (isAny({"avx2.gather.", "avx512.mask.gather"}))
      addIndexed(instruction.getType(), operand(1), operand(2), operand(3), false);
    else if (isAny({"avx512.mask.scatter"}))
      addIndexed(operand(3)->getType(), operand(0), operand(2), operand(1), true);
  }

  // The masked intrinsics had an alignment operand until LLVM 22, so masks are found from the end.
  void addIntrinsic(IntrinsicInst &call) {
    constexpr uint64_t WideListSize = 24;
    Value *listSize = word(layout.getPointerSize() == 8 ? WideListSize : layout.getPointerSize());
    if (auto *memory = dyn_cast<MemIntrinsic>(&call)) {
      Value *size = builder.toWord(memory->getLength());
      if (auto *transfer = dyn_cast<MemTransferInst>(memory))
        add(transfer->getRawSource(), size, false);
      return add(memory->getRawDest(), size, true);
    }
    switch (call.getIntrinsicID()) {
    case Intrinsic::masked_load:
    case Intrinsic::masked_gather:
      return addMasked(call.getType(), operand(0), operand(call.arg_size() - 2), false);
    case Intrinsic::masked_store:
    case Intrinsic::masked_scatter:
      return addMasked(operand(0)->getType(), operand(1), operand(call.arg_size() - 1), true);
    case Intrinsic::masked_expandload:
      return addPacked(call.getType(), operand(0), operand(1), false);
    case Intrinsic::masked_compressstore:
      return addPacked(operand(0)->getType(), operand(1), operand(2), true);
    case Intrinsic::vacopy:
      add(operand(1), listSize, false);
      [[fallthrough]];
    case Intrinsic::vastart:
      return add(operand(0), listSize, true);
    default:
      if (StringRef name = call.getCalledFunction()->getName(); name.consume_front("llvm.x86."))
        addTargetIntrinsic(name);
    }
  }

  Instruction &instruction;
  const DataLayout &layout;
  OwnBuilder builder;
  SmallVector<Access, 2> found;
};

bool isOwnName(StringRef name) {
  return name.starts_with("__instr_") || name.starts_with("__profile_");
}

// They run before relocation is done, and in a static program before there is a thread pointer.
SmallPtrSet<const Function *, 4> resolversAndCallees(Module &module) {
  SmallPtrSet<const Function *, 4> found;
  SmallVector<const Function *> pending;
  for (const GlobalIFunc &indirect : module.ifuncs())
    pending.push_back(indirect.getResolverFunction());
  while (!pending.empty())
    if (const Function *function = pending.pop_back_val();
        function && found.insert(function).second)
      for (const Instruction &instruction : instructions(*function))
        if (const auto *call = dyn_cast<CallBase>(&instruction))
          pending.push_back(call->getCalledFunction());
  return found;
}

// The instruction before `position` that will be code.
Instruction *previousCode(Instruction &position) {
  Instruction *previous = position.getPrevNode();
  while (previous && (previous->isLifetimeStartOrEnd() || previous->isDebugOrPseudoInst()))
    previous = previous->getPrevNode();
  return previous;
}

CallInst *tailCallYielding(Instruction &position, const Value *result) {
  auto *call = dyn_cast_or_null<CallInst>(previousCode(position));
  return call && call->isTailCall() && isRealCall(*call) &&
                 (!result || result == call || isa<UndefValue>(result))
             ? call
             : nullptr;
}

bool onlyForwards(Instruction &terminator) {
  const Instruction *previous = previousCode(terminator);
  return !previous || isa<PHINode>(previous);
}

} // namespace

uint32_t Access::fixedSize() const {
  const auto *fixed = dyn_cast<ConstantInt>(size);
  return fixed && fixed->getValue().isIntN(32) ? fixed->getZExtValue() : 0;
}

SmallVector<Access, 2> accessesOf(Instruction &instruction) {
  if (!instruction.mayReadOrWriteMemory() && !isa<CallBase>(instruction))
    return {};
  return AccessFinder(instruction).run();
}

std::vector<Instruction *> programInstructions(ArrayRef<BasicBlock *> blocks) {
  std::vector<Instruction *> found;
  for (BasicBlock *block : blocks)
    for (Instruction &instruction : *block) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      if (!instruction.hasMetadata(LLVMContext::MD_nosanitize) &&
          !(call && isOwnName(call->getCalledOperand()->getName())))
        found.push_back(&instruction);
    }
  return found;
}

bool isRealCall(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && !call->isInlineAsm() && call->getIntrinsicID() == Intrinsic::not_intrinsic;
}

std::vector<Function *> claimFunctions(Module &module) {
  const auto early = resolversAndCallees(module);
  std::vector<Function *> claimed;
  for (Function &function : module) {
    if (function.isDeclarationForLinker() || isOwnName(function.getName()) ||
        early.contains(&function) || function.hasFnAttribute(Attribute::Naked) ||
        function.hasFnAttribute(Attribute::NoProfile) || function.isPresplitCoroutine() ||
        function.getCallingConv() == CallingConv::X86_INTR)
      continue;
    claimed.push_back(&function);
    function.removeFnAttr(Attribute::Memory);
    function.removeFnAttr(Attribute::Speculatable);
    for (User *user : function.users())
      if (auto *call = dyn_cast<CallBase>(user))
        call->removeFnAttr(Attribute::Memory);
  }
  return claimed;
}

// ---- Tail calls ----

void exposeTailCalls(Function &function) {
  // Blocks that do nothing but lead to a return, each with the value that is returned.
  SmallVector<std::pair<BasicBlock *, Value *>> pending;
  SmallVector<std::pair<CallInst *, Value *>> calls;
  for (BasicBlock &block : function)
    if (auto *exit = dyn_cast<ReturnInst>(block.getTerminator()); exit && onlyForwards(*exit))
      pending.emplace_back(&block, exit->getReturnValue());
  while (!pending.empty()) {
    const auto [block, returned] = pending.pop_back_val();
    for (BasicBlock *from : predecessors(block)) {
      Instruction *jump = from->getTerminator();
      if (!isa<BranchInst>(jump) || jump->getNumSuccessors() != 1)
        continue;
      Value *result = returned ? returned->DoPHITranslation(block, from) : nullptr;
      if (CallInst *call = tailCallYielding(*jump, result))
        calls.emplace_back(call, result);
      else if (onlyForwards(*jump))
        pending.emplace_back(from, result);
    }
  }
  for (const auto &[call, result] : calls) {
    Instruction *jump = call->getParent()->getTerminator();
    jump->getSuccessor(0)->removePredecessor(call->getParent());
    IRBuilder<>(jump).Insert(ReturnInst::Create(function.getContext(), result));
    jump->eraseFromParent();
  }
  EliminateUnreachableBlocks(function);
}

CallInst *tailCallBefore(ReturnInst &exit) {
  if (CallInst *required = exit.getParent()->getTerminatingMustTailCall())
    return required;
  return tailCallYielding(exit, exit.getReturnValue());
}

// ---- The table ----

SiteTable::SiteTable(Module &module, Unit &unit) : module(module), unit(unit) {
  Type *fields = ArrayType::get(PointerType::getUnqual(module.getContext()),
                                sizeof(instr_site_module) / sizeof(void *));
  self = defineData(module, Constant::getNullValue(fields), false);
}

uint32_t SiteTable::textOf(StringRef string) {
  const auto [entry, isNew] = textOffsets.try_emplace(string, text.size());
  if (isNew)
    text += string.str() + '\0';
  return entry->second;
}

uint32_t SiteTable::frameOf(StringRef name, StringRef file, uint32_t line, uint32_t caller) {
  const instr_site_frame frame{textOf(name), textOf(file), line, caller};
  const auto [entry, isNew] =
      frameNumbers.try_emplace({frame.name, frame.file, line, caller}, frames.size());
  if (isNew)
    frames.push_back(frame);
  return entry->second;
}

static StringRef linkageName(const DISubprogram &function) {
  return function.getLinkageName().empty() ? function.getName() : function.getLinkageName();
}

// Code that the optimiser merged from several lines has none, and takes its scope's.
uint32_t SiteTable::frameOf(const DILocation &location) {
  const DILocation *inlinedAt = location.getInlinedAt();
  const DISubprogram *function = location.getScope()->getSubprogram();
  uint32_t line = location.getLine();
  if (const auto *block = dyn_cast<DILexicalBlock>(location.getScope()); block && !line)
    line = block->getLine();
  return frameOf(linkageName(*function), unit.pathOf(location.getFile()),
                 line ? line : function->getLine(), inlinedAt ? frameOf(*inlinedAt) + 1 : 0);
}

uint32_t SiteTable::startFunction(const Function &function) {
  const DISubprogram *source = function.getSubprogram();
  headFrame =
      source ? frameOf(linkageName(*source), unit.pathOf(source->getFile()), source->getLine(), 0)
             : frameOf(function.getName(), "", 0, 0);
  return functionCount++;
}

// An access that was moved out of a loop has lost its position, but its neighbours have theirs.
static const DILocation *locationNear(const Instruction *position) {
  constexpr unsigned Reach = 8;
  if (!position || position->getDebugLoc())
    return position ? position->getDebugLoc().get() : nullptr;
  if (position->getParent()->isEntryBlock())
    return nullptr;
  for (unsigned i = 0; position && i < Reach; i++, position = position->getNextNode())
    if (position->getDebugLoc())
      return position->getDebugLoc();
  return nullptr;
}

uint32_t SiteTable::add(instr_site_kind kind, const Instruction *position, uint32_t size) {
  const DILocation *location = locationNear(position);
  sites.push_back({kind, size, location ? frameOf(*location) : headFrame, functionCount - 1, 0, 0});
  return sites.size() - 1;
}

uint32_t SiteTable::addVariable(instr_site_kind kind, StringRef name) {
  sites.push_back({kind, 0, frameOf(name, "", 0, 0), 0, 0, 0});
  return sites.size() - 1;
}

Function *SiteTable::defineHook(const Twine &callee) {
  Function *hook = createSanitizerCtor(module, (callee + "_module").str());
  hook->addFnAttr(Attribute::DisableSanitizerInstrumentation);
  OwnBuilder builder(hook->getEntryBlock().getTerminator());
  builder.callRuntime(callee.str(), builder.getVoidTy(), self);
  return hook;
}

template <class T> static StringRef bytesOf(ArrayRef<T> items) {
  return {reinterpret_cast<const char *>(items.data()), items.size() * sizeof(T)};
}

void SiteTable::finish(StringRef prefix, Constant *switches, Constant *globals) {
  LLVMContext &context = module.getContext();
  const auto constant = [&](StringRef bytes) -> Constant * {
    return defineData(module, ConstantDataArray::getString(context, bytes), true);
  };
  const instr_site_table head{count(), static_cast<uint32_t>(frames.size()),
                              static_cast<uint32_t>(text.size()), functionCount};
  const std::string table = (bytesOf<instr_site_table>(head) + bytesOf<instr_site>(sites) +
                             bytesOf<instr_site_frame>(frames) + text)
                                .str();
  Constant *null = ConstantPointerNull::get(PointerType::getUnqual(context));
  self->setInitializer(
      ConstantArray::get(cast<ArrayType>(self->getValueType()),
                         {null, constant(table), constant(unit.options().createFolder),
                          switches ? switches : null, globals ? globals : null, null}));
  appendToGlobalCtors(module, defineHook(prefix + "_register"), 0);
  if (switches)
    appendToGlobalDtors(module, defineHook(prefix + "_unregister"), 0);
}

} // namespace instr
