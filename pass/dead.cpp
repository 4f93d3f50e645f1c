// Keeps the shadow memory that trace_layout.h describes. A read, and a write that kills nothing,
// are done inline; the runtime does the rest.
//
// Whether a callee is instrumented is only known at run time. So a caller leaves the callee's
// address in its thread's state, and an instrumented function that finds its own there clears it as
// it returns. Anything else means that unseen code has run, and starts a new epoch.
#include "dead.h"

#include "dead_library.h"
#include "trace_sites.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {
namespace {

// The optimiser adds to a value's name only at its end.
constexpr StringLiteral NameEnd = ".variable.";
// The runtime names memory in pieces of this size.
constexpr Align ObjectAlignment = Align::Constant<16>();
constexpr uint32_t CellSize = sizeof(uint32_t);
constexpr uint32_t WidestInlineAccess = 16;

// ---- Library calls ----

struct Effect {
  instr_effect kind;
  SmallVector<std::string, 3> operands;
};
using Model = SmallVector<Effect, 2>;

// In operands, "r" is the result and the arguments are lettered from this one on.
constexpr char FirstArgument = 'a';
constexpr unsigned NamedArguments = 'r' - FirstArgument;

std::string argumentName(unsigned index) {
  return {static_cast<char>(FirstArgument + index)};
}

// Returns false for a format whose reads cannot be told.
bool addFormatReads(const CallBase &call, unsigned argument, Model &model) {
  StringRef format;
  if (argument >= call.arg_size() || call.arg_size() > NamedArguments ||
      !getConstantStringInfo(call.getArgOperand(argument), format))
    return false;
  while (format.contains('%')) {
    format = format.split('%').second;
    const StringRef options =
        format.take_front(format.find_first_not_of("#0123456789-+ '.*hlLjzt"));
    format = format.drop_front(options.size());
    if (format.consume_front("%"))
      continue;
    argument += options.count('*') + 1;
    if (format.empty() || !StringRef("diouxXeEfFgGaAcsp").contains(format.front()) ||
        (format.front() == 's' && options.contains('l')))
      return false;
    if (format.front() != 's')
      continue;
    model.push_back({INSTR_EFFECT_READ_STRING, {argumentName(argument)}});
    if (const StringRef limit = options.split('.').second; options.contains('.'))
      model.back().operands.push_back(limit == "*" ? argumentName(argument - 1)
                                                   : "0" + limit.str());
  }
  return true;
}

bool hasOperands(const CallBase &call, const Effect &effect) {
  return all_of(join(effect.operands, ""), [&](char atom) {
    if (atom == 'r')
      return call.getType()->isIntOrPtrTy();
    const unsigned index = atom - FirstArgument;
    return !isAlpha(atom) ||
           (index < call.arg_size() && call.getArgOperand(index)->getType()->isIntOrPtrTy());
  });
}

std::optional<Model> parseModel(const CallBase &call, StringRef text) {
  Model model;
  SmallVector<StringRef> effects;
  SplitString(text, effects, ";");
  for (const StringRef effect : effects) {
    SmallVector<StringRef> words;
    SplitString(effect, words);
    const auto *named = find_if(EffectNames, [&](auto entry) { return words[0] == entry.first; });
    if (named != std::end(EffectNames))
      model.push_back({named->second, {words.begin() + 1, words.end()}});
    else if (!addFormatReads(call, words[1].front() - FirstArgument, model))
      return std::nullopt;
  }
  if (!all_of(model, [&](const Effect &effect) { return hasOperands(call, effect); }))
    return std::nullopt;
  return model;
}

Value *operandValue(OwnBuilder &builder, CallBase &call, StringRef operand) {
  Value *result = nullptr;
  for (char operation = 0; !operand.empty();) {
    Value *atom = nullptr;
    if (uint64_t number = 0; !operand.consumeInteger(10, number)) {
      atom = ConstantInt::get(builder.wordType(), number);
    } else {
      atom = operand.front() == 'r' ? &call : call.getArgOperand(operand.front() - FirstArgument);
      atom = atom->getType()->isPointerTy() ? builder.toWord(atom)
                                            : builder.CreateSExtOrTrunc(atom, builder.wordType());
      operand = operand.drop_front();
    }
    result = !result            ? atom
             : operation == '*' ? builder.CreateMul(result, atom)
                                : builder.CreateAdd(result, atom);
    operation = operand.empty() ? '\0' : operand.front();
    operand = operand.substr(1);
  }
  return result;
}

// Programs often reach the allocator through pointers. Returns the function that a call may be.
StringRef allocatorLike(const CallBase &call) {
  Type *pointer = PointerType::getUnqual(call.getContext());
  Type *word = call.getModule()->getDataLayout().getIntPtrType(call.getContext());
  const FunctionType *type = call.getFunctionType();
  if (type == FunctionType::get(pointer, word, false))
    return "malloc";
  if (type == FunctionType::get(pointer, {pointer, word}, false))
    return "realloc";
  if (type == FunctionType::get(pointer, {word, word}, false))
    return "calloc";
  return type == FunctionType::get(Type::getVoidTy(call.getContext()), pointer, false) ? "free"
                                                                                       : "";
}

// For inline assembly and intrinsics in which no access was found.
bool hidesReads(const CallBase &call) {
  const bool takesPointer =
      any_of(call.args(), [](const Use &argument) { return argument->getType()->isPointerTy(); });
  if (const auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
    return !StringRef(assembly->getAsmString()).trim().empty() &&
           (takesPointer || StringRef(assembly->getConstraintString()).contains("{memory}"));
  return takesPointer && call.getCalledFunction()->isTargetIntrinsic() && call.mayReadFromMemory();
}

// ---- Variables ----

// Whether the address is used for nothing but accesses, each of which can be traced back to it.
bool staysPrivate(const Value &address, const DenseSet<const Function *> &checked) {
  return all_of(address.uses(), [&](const Use &use) {
    const User *user = use.getUser();
    const auto *instruction = dyn_cast<Instruction>(user);
    if (instruction && !checked.contains(instruction->getFunction()))
      return false;
    if (isa<GEPOperator>(user))
      return user->getType()->isPointerTy() && staysPrivate(*user, checked);
    if (isa<StoreInst>(user))
      return use.getOperandNo() == StoreInst::getPointerOperandIndex();
    return isa<LoadInst, MemIntrinsic>(user) ||
           (instruction && instruction->isLifetimeStartOrEnd());
  });
}

StringRef variableName(const Value &variable) {
  const auto *global = dyn_cast<GlobalVariable>(&variable);
  if (!global)
    return variable.getName().contains(NameEnd) ? variable.getName().split(NameEnd).first : "";
  SmallVector<DIGlobalVariableExpression *, 1> sources;
  global->getDebugInfo(sources);
  return sources.empty() ? global->getName() : sources.front()->getVariable()->getName();
}

// What the functions of a module share.
struct Checking {
  Checking(Module &module, Unit &unit)
      : sites(module, unit),
        thread(threadPointer(module, "__instr_dead_thread", sizeof(instr_dead_thread))) {
    for (const auto &[names, model] : LibraryModels)
      for (const StringRef name : split(names, ' '))
        models[name] = model;
  }

  SiteTable sites;
  GlobalVariable *thread;
  StringMap<StringRef> models;
  DenseSet<const Function *> functions;
  DenseSet<const Value *> privates;
  DenseMap<const Value *, uint32_t> variables; // Their sites.
};

// Returns the module's list of instr_global.
Constant *describeGlobals(Module &module, Checking &checking) {
  const DataLayout &layout = module.getDataLayout();
  Type *word = layout.getIntPtrType(module.getContext());
  SmallVector<Constant *> fields;
  for (GlobalVariable &global : module.globals()) {
    if (global.isConstant() || global.getName().starts_with("llvm.") ||
        global.getName().starts_with("__instr_") || global.hasPrivateLinkage())
      continue;
    const uint32_t site = checking.sites.addVariable(INSTR_SITE_GLOBAL, variableName(global));
    checking.variables[&global] = site;
    // A program may walk a section of its own, and count on how it is laid out.
    if (global.isDeclarationForLinker() || global.hasSection() || global.getAddressSpace())
      continue;
    if (global.hasLocalLinkage() && staysPrivate(global, checking.functions)) {
      checking.privates.insert(&global);
    } else if (!global.isThreadLocal() && !(global.hasLocalLinkage() && global.hasComdat())) {
      global.setAlignment(std::max(ObjectAlignment, layout.getPreferredAlign(&global)));
      fields.append({ConstantExpr::getPtrToInt(&global, word),
                     ConstantInt::get(word, layout.getTypeAllocSize(global.getValueType())),
                     ConstantInt::get(word, site)});
    }
  }
  fields.append(sizeof(instr_global) / sizeof(uintptr_t), ConstantInt::get(word, 0));
  return defineData(module, ConstantArray::get(ArrayType::get(word, fields.size()), fields), true);
}

// ---- A function ----

class Checker {
public:
  Checker(Checking &checking, Function &function)
      : checking(checking), sites(checking.sites), function(function),
        layout(function.getParent()->getDataLayout()),
        regionBits(layout.getPointerSize() == 8 ? INSTR_REGION_BITS_64 : INSTR_REGION_BITS_32) {}

  void run() {
    exposeTailCalls(function);
    Instruction *start = gatherLocals();
    const std::vector<Instruction *> program =
        programInstructions(SmallVector<BasicBlock *>(make_pointer_range(function)));
    sites.startFunction(function);
    firstSite = sites.add(INSTR_SITE_ENTRY);
    survey(program);
    enter(start);
    if (fillsStreams)
      addEffect(start, INSTR_EFFECT_LEND, firstSite);
    for (Argument &argument : function.args())
      if (argument.hasByValAttr())
        beginLife(argument, start);
    // Blocks are split as the checks go in, which is cheapest from the end.
    std::vector<std::function<void()>> edits;
    for (Instruction *instruction : program)
      plan(*instruction, start, edits);
    for (const auto &edit : reverse(edits))
      edit();
    sites[firstSite].size = sites.count() - firstSite;
  }

private:
  using Edits = std::vector<std::function<void()>>;
  using Counts = std::array<uint64_t, INSTR_WRITE_COUNTERS>;

  static constexpr int64_t Callee = offsetof(instr_dead_thread, callee);
  static constexpr int64_t Caller = offsetof(instr_dead_thread, caller);
  static constexpr int64_t Origin = offsetof(instr_dead_thread, origin);

  // Keeps the fixed allocas in the entry block, and returns the first other instruction.
  Instruction *gatherLocals() {
    BasicBlock &entry = function.getEntryBlock();
    Instruction *start = &*find_if_not(entry, [](const Instruction &instruction) {
      return isa<AllocaInst>(instruction) && cast<AllocaInst>(instruction).isStaticAlloca();
    });
    for (Instruction &instruction :
         make_early_inc_range(make_range(start->getIterator(), entry.end())))
      if (auto *local = dyn_cast<AllocaInst>(&instruction); local && local->isStaticAlloca())
        local->moveBefore(entry, start->getIterator());
    return OwnBuilder(start).createAnchor();
  }

  void survey(ArrayRef<Instruction *> program) {
    for (Argument &argument : function.args())
      if (argument.hasByValAttr())
        checking.variables[&argument] = sites.addVariable(INSTR_SITE_LOCAL, variableName(argument));
    for (Instruction *instruction : program) {
      if (auto *exit = dyn_cast<ReturnInst>(instruction)) {
        if (CallInst *call = tailCallBefore(*exit);
            call && (call->isMustTailCall() || !modelOf(*call)))
          tailCalls.insert({call, exit});
      } else if (auto *local = dyn_cast<AllocaInst>(instruction)) {
        if (staysPrivate(*local, checking.functions))
          checking.privates.insert(local);
        else
          local->setAlignment(std::max(ObjectAlignment, local->getAlign()));
        if (!isIgnored(local))
          checking.variables[local] = sites.addVariable(INSTR_SITE_LOCAL, variableName(*local));
      } else if (Value *local = startedLocal(*instruction)) {
        scoped.insert(local);
      } else if (const auto *call = dyn_cast<CallBase>(instruction)) {
        fillsStreams |= call->getCalledOperand()->getName() == "__overflow";
      }
    }
  }

  static Value *startedLocal(const Instruction &instruction) {
    const auto *call = dyn_cast<IntrinsicInst>(&instruction);
    return call && call->getIntrinsicID() == Intrinsic::lifetime_start
               ? getUnderlyingObject(call->getArgOperand(call->arg_size() - 1))
               : nullptr;
  }

  // Constants, and the compiler's own slots, such as the one for the result at -O0.
  bool isIgnored(const Value *object) const {
    if (const auto *global = dyn_cast<GlobalVariable>(object))
      return global->isConstant();
    return checking.privates.contains(object) && variableName(*object).empty();
  }

  void plan(Instruction &instruction, Instruction *start, Edits &edits) {
    if (instruction.getParent() != countedBlock)
      counts = nullptr;
    countedBlock = instruction.getParent();
    const auto accesses = accessesOf(instruction);
    // Each edit goes right before its position, so those of one instruction must keep their order.
    edits.emplace_back([this, accesses, counted = planCounts(accesses), &instruction] {
      if (counted)
        addCounts(*counted, &instruction);
      for (const Access &access : accesses)
        check(access);
      finish(instruction, accesses.empty());
    });
    if (isRealCall(instruction))
      counts = nullptr;
    if (auto *local = dyn_cast<AllocaInst>(&instruction); local && !scoped.contains(local))
      beginLife(*local, local->isStaticAlloca() ? start : local->getNextNode());
  }

  void finish(Instruction &instruction, bool accessesNothing) {
    auto *call = dyn_cast<CallBase>(&instruction);
    if (auto *local = dyn_cast_or_null<AllocaInst>(startedLocal(instruction)))
      beginLife(*local, instruction.getNextNode());
    else if (isRealCall(instruction))
      surround(*call);
    else if (call && accessesNothing && hidesReads(*call))
      forget(call);
    else if (isa<LandingPadInst>(instruction))
      forgetIfForeign(instruction.getNextNode());
    else if (isa<ReturnInst>(instruction) && !tailCalls.contains(&instruction))
      leave(&instruction);
  }

  // ---- Contexts ----

  // Loaded anew each time, because a fiber can move to another thread during any call.
  Value *thread(OwnBuilder &builder) const {
    return builder.load(builder.getPtrTy(), checking.thread);
  }

  Value *handleOf(OwnBuilder &builder, uint32_t site) const {
    return builder.CreateAdd(handle, builder.getInt64(site - firstSite));
  }

  Value *contextOf(OwnBuilder &builder, uint32_t site, uint32_t flags = 0) const {
    return builder.CreateAdd(builder.CreateTrunc(handle, builder.getInt32Ty()),
                             builder.getInt32(site - firstSite + flags));
  }

  void enter(Instruction *start) {
    OwnBuilder builder(start);
    handle = builder.callRuntime("__instr_dead_enter", builder.getInt64Ty(),
                                 {builder.CreateThreadLocalAddress(checking.thread),
                                  sites.descriptor(), builder.getInt32(firstSite), &function});
    Value *state = thread(builder);
    foreign = builder.load(builder.getInt64Ty(), state, Callee);
    origin = builder.load(builder.getInt64Ty(), state, Origin);
    regions = builder.load(builder.getPtrTy(), state, offsetof(instr_dead_thread, regions));
    regionMask = builder.load(builder.wordType(), state, offsetof(instr_dead_thread, region_mask));
    epoch = builder.load(builder.getPtrTy(), state, offsetof(instr_dead_thread, epoch));
  }

  void announce(OwnBuilder &builder, Value *callee, Value *caller, Value *returnsFrom) const {
    Value *state = thread(builder);
    builder.store(caller, state, Caller);
    builder.store(returnsFrom, state, Origin);
    builder.store(callee, state, Callee);
  }

  // Uninstrumented code may call back again, and must then find the context that it was called in.
  void leave(Instruction *exit) const {
    OwnBuilder builder(exit);
    announce(builder, foreign, origin, origin);
  }

  // ---- Calls ----

  static void forget(Instruction *position) {
    OwnBuilder builder(position);
    builder.callRuntime("__instr_dead_forget", builder.getVoidTy(), {});
  }

  Value *calleeWasForeign(OwnBuilder &builder) const {
    return builder.CreateIsNotNull(builder.load(builder.getInt64Ty(), thread(builder), Callee));
  }

  void forgetIfForeign(Instruction *position) const {
    OwnBuilder builder(position);
    builder.enterUnlikely(calleeWasForeign(builder));
    forget(&*builder.GetInsertPoint());
  }

  std::optional<Model> modelOf(const CallBase &call) const {
    const Function *callee = call.getCalledFunction();
    if (callee && !callee->isDeclarationForLinker())
      return std::nullopt;
    const auto found = checking.models.find(callee ? callee->getName() : allocatorLike(call));
    if (found == checking.models.end())
      return call.doesNotAccessMemory() ? std::optional(Model()) : std::nullopt;
    // An indirect call that may be a jump must stay one.
    if (!callee && call.isTailCall() && isa_and_nonnull<ReturnInst>(call.getNextNode()) &&
        call.getFunctionType() == function.getFunctionType())
      return std::nullopt;
    std::optional<Model> model = parseModel(call, found->second);
    if (model && !model->empty() && model->back().kind == INSTR_EFFECT_SPAWN)
      if (const auto *routine = dyn_cast<Function>(call.getArgOperand(2));
          routine && !routine->isDeclaration())
        model->pop_back();
    return model;
  }

  static Instruction *positionAfter(CallBase &call) {
    auto *invoke = dyn_cast<InvokeInst>(&call);
    if (!invoke)
      return call.getNextNode();
    BasicBlock *next = invoke->getNormalDest();
    if (!next->getSinglePredecessor())
      next = SplitEdge(invoke->getParent(), next);
    return &*next->getFirstInsertionPt();
  }

  void surround(CallBase &call) {
    const uint32_t site = sites.add(INSTR_SITE_CALL, &call);
    OwnBuilder builder(&call);
    Value *callee = builder.toInt64(call.getCalledOperand());
    Value *here = handleOf(builder, site);
    if (tailCalls.contains(&call))
      return announce(builder, builder.CreateOr(callee, foreign), here, origin);
    announce(builder, callee, here, here);
    if (const std::optional<Model> model = modelOf(call))
      applyModel(call, site, *model);
    else if (!call.doesNotReturn())
      forgetIfForeign(positionAfter(call));
  }

  void addEffect(Instruction *position, instr_effect kind, uint32_t site,
                 SmallVector<Value *, 3> operands = {}) const {
    OwnBuilder builder(position);
    operands.resize(3, Constant::getAllOnesValue(builder.wordType()));
    builder.callRuntime("__instr_dead_effect", builder.getVoidTy(),
                        {thread(builder), builder.getInt32(kind), contextOf(builder, site),
                         operands[0], operands[1], operands[2]});
  }

  void applyModel(CallBase &call, uint32_t site, const Model &model) {
    OwnBuilder builder(&call);
    Value *applies = builder.getTrue();
    if (!call.getCalledFunction() && !model.empty())
      applies = builder.CreateICmpEQ(
          call.getCalledOperand(),
          function.getParent()
              ->getOrInsertFunction(allocatorLike(call), call.getFunctionType())
              .getCallee());
    Instruction *after = positionAfter(call);
    for (const Effect &effect : model) {
      // By the time that the call returns, another thread may have the block, or be running.
      const bool comesFirst = effect.kind == INSTR_EFFECT_FREE || effect.kind == INSTR_EFFECT_SPAWN;
      builder.SetInsertPoint(comesFirst ? &call : after);
      if (!isa<Constant>(applies))
        builder.enterUnlikely(applies);
      SmallVector<Value *, 3> operands;
      for (const std::string &operand : effect.operands)
        operands.push_back(operandValue(builder, call, operand));
      addEffect(&*builder.GetInsertPoint(), effect.kind, site, operands);
    }
    // After a longjmp, setjmp returns with that call still announced.
    if (call.hasFnAttr(Attribute::ReturnsTwice)) {
      builder.SetInsertPoint(after);
      applies = builder.CreateICmpEQ(builder.load(builder.getInt64Ty(), thread(builder), Callee),
                                     builder.toInt64(call.getCalledOperand()));
    }
    if (!isa<Constant>(applies)) {
      builder.SetInsertPoint(after);
      builder.enterUnlikely(
          builder.CreateAnd(builder.CreateNot(applies), calleeWasForeign(builder)));
      forget(&*builder.GetInsertPoint());
    }
  }

  // ---- Memory ----

  // What earlier frames left at a variable's address has nothing to do with it.
  void beginLife(Value &variable, Instruction *position) {
    const auto site = checking.variables.find(&variable);
    if (site == checking.variables.end())
      return;
    OwnBuilder builder(position);
    auto *local = dyn_cast<AllocaInst>(&variable);
    Type *type = local ? local->getAllocatedType() : cast<Argument>(variable).getParamByValType();
    Value *size = ConstantInt::get(builder.wordType(), layout.getTypeAllocSize(type));
    if (local)
      size = builder.CreateMul(size, builder.toWord(local->getArraySize()));
    if (checking.privates.contains(&variable))
      builder.callRuntime("__instr_dead_read", builder.getVoidTy(), {&variable, size});
    else
      builder.callRuntime("__instr_dead_local", builder.getVoidTy(),
                          {&variable, size, contextOf(builder, site->second)});
  }

  static const Value *objectOf(const Access &access) {
    return getUnderlyingObject(access.pointer, /*MaxLookup=*/0);
  }

  static bool isInline(const Access &access) {
    return isPowerOf2_32(access.fixedSize()) && access.fixedSize() <= WidestInlineAccess &&
           !access.isUpdate;
  }

  // A run of code without calls counts its inline writes together. Returns the counts of a new run.
  std::shared_ptr<Counts> planCounts(ArrayRef<Access> accesses) {
    std::shared_ptr<Counts> started;
    for (const Access &access : accesses) {
      if (!access.isWrite || !isInline(access) || isIgnored(objectOf(access)))
        continue;
      if (!counts)
        counts = started = std::make_shared<Counts>();
      (*counts)[instr_write_counter(access.fixedSize())]++;
    }
    return started;
  }

  void addCounts(const Counts &amounts, Instruction *position) const {
    OwnBuilder builder(position);
    Value *state = thread(builder);
    for (const auto &[index, amount] : enumerate(amounts)) {
      if (!amount)
        continue;
      Value *counter = builder.at(state, index * sizeof(uint64_t));
      builder.CreateStore(builder.CreateAdd(builder.CreateLoad(builder.getInt64Ty(), counter),
                                            builder.getInt64(amount)),
                          counter);
    }
  }

  void check(const Access &access) {
    const Value *object = objectOf(access);
    if (isIgnored(object))
      return;
    OwnBuilder builder(access.position);
    Value *cell = nullptr;
    if (access.isWrite) {
      const uint32_t site = sites.add(INSTR_SITE_WRITE, access.instruction);
      if (const auto known = checking.variables.find(object); known != checking.variables.end())
        sites[site].base = known->second + 1;
      cell = contextOf(builder, site, checking.privates.contains(object) ? INSTR_CELL_PRIVATE : 0);
    }
    if (isInline(access))
      checkInline(builder, access, cell);
    else if (access.isWrite)
      builder.callRuntime(access.isUpdate ? "__instr_dead_update" : "__instr_dead_write",
                          builder.getVoidTy(),
                          {thread(builder), access.pointer, access.size, cell});
    else
      builder.callRuntime("__instr_dead_read", builder.getVoidTy(), {access.pointer, access.size});
  }

  static bool isAligned(const Access &access) {
    return isa<LoadInst, StoreInst>(access.instruction)
               ? getLoadStoreAlignment(access.instruction).value() >= access.fixedSize()
               : access.fixedSize() == 1;
  }

  // `cell` is null for a read. That stores only if it must, so shared data stays shared in caches,
  // and what is never written gets no shadow.
  void checkInline(OwnBuilder &builder, const Access &access, Value *cell) {
    LLVMContext &context = function.getContext();
    const uint32_t size = access.fixedSize();
    BasicBlock *head = builder.GetInsertBlock();
    BasicBlock *done = head->splitBasicBlock(access.position);
    head->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(head);
    BasicBlock *slow =
        cell || !isAligned(access) ? BasicBlock::Create(context, "", &function) : nullptr;
    const auto leaveIf = [&](Value *condition, BasicBlock *exit, bool isRare = true) {
      BasicBlock *next = BasicBlock::Create(context, "", &function, done);
      if (isRare)
        builder.branchUnlikely(condition, exit, next);
      else
        builder.CreateCondBr(condition, exit, next);
      builder.SetInsertPoint(next);
    };

    Value *address = builder.toWord(access.pointer);
    Value *offset = builder.CreateAnd(address, maskTrailingOnes<uint64_t>(regionBits));
    if (!isAligned(access)) {
      const uint64_t span = uint64_t{1} << (cell ? unsigned{INSTR_BLOCK_BITS} : regionBits);
      leaveIf(builder.CreateICmpUGT(builder.CreateAnd(address, span - 1),
                                    ConstantInt::get(builder.wordType(), span - size)),
              slow);
    }
    Value *index = builder.CreateAnd(builder.CreateLShr(address, regionBits), regionMask);
    Value *region =
        builder.load(builder.getPtrTy(), builder.CreateGEP(builder.getPtrTy(), regions, index));
    leaveIf(builder.CreateIsNull(region), cell ? slow : done);
    Type *int32 = builder.getInt32Ty();
    if (cell) {
      Value *stamp = builder.CreateGEP(int32, region, builder.CreateLShr(offset, INSTR_BLOCK_BITS));
      const int64_t stampsSize = int64_t{CellSize} << (regionBits - INSTR_BLOCK_BITS);
      leaveIf(
          builder.CreateICmpNE(builder.load(int32, stamp, -stampsSize), builder.load(int32, epoch)),
          slow);
    }
    Value *cells = builder.CreateGEP(int32, region, offset);
    Value *pending = anyCell(builder, cells, size);
    leaveIf(cell ? pending : builder.CreateNot(pending), cell ? slow : done, cell != nullptr);
    Value *filling = cell ? cell : builder.getInt32(0);
    builder.CreateAlignedStore(size == 1 ? filling : builder.CreateVectorSplat(size, filling),
                               cells, Align(CellSize));
    builder.CreateBr(done);

    if (!slow)
      return;
    builder.SetInsertPoint(slow);
    if (cell)
      builder.callRuntime("__instr_dead_kill", builder.getVoidTy(),
                          {thread(builder), access.pointer, access.size, cell});
    else
      builder.callRuntime("__instr_dead_read", builder.getVoidTy(), {access.pointer, access.size});
    builder.CreateBr(done);
  }

  static Value *anyCell(OwnBuilder &builder, Value *cells, uint32_t count) {
    const uint32_t step = std::min(count * CellSize, builder.wordType()->getBitWidth() / 8);
    Value *bits = nullptr;
    for (uint32_t offset = 0; offset < count * CellSize; offset += step) {
      Value *more = builder.CreateAlignedLoad(builder.getIntNTy(step * 8),
                                              builder.at(cells, offset), Align(CellSize));
      bits = bits ? builder.CreateOr(bits, more) : more;
    }
    return builder.CreateIsNotNull(bits);
  }

  Checking &checking;
  SiteTable &sites;
  Function &function;
  const DataLayout &layout;
  const unsigned regionBits;
  uint32_t firstSite = 0;
  bool fillsStreams = false; // As putc_unlocked does, which writes to a stream's buffer inline.
  SmallPtrSet<const Value *, 8> scoped;          // Locals that have lifetime markers.
  SmallPtrSet<const Instruction *, 8> tailCalls; // With their returns.
  std::shared_ptr<Counts> counts;
  const BasicBlock *countedBlock = nullptr;

  // Set on entry.
  Value *handle = nullptr;
  Value *foreign = nullptr;
  Value *origin = nullptr;
  Value *regions = nullptr;
  Value *regionMask = nullptr;
  Value *epoch = nullptr;
};

} // namespace

void nameLocals(Module &module) {
  module.getContext().setDiscardValueNames(false);
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
        if (Value *address = record.isDbgValue() ? nullptr : record.getAddress();
            isa_and_nonnull<AllocaInst, Argument>(address))
          address->setName(record.getVariable()->getName() + NameEnd);
}

void addDeadWriteChecks(Module &module, Unit &unit) {
  const std::vector<Function *> functions = claimFunctions(module);
  Checking checking(module, unit);
  checking.functions.insert(functions.begin(), functions.end());
  // The globals are the sites of a function that is never called.
  const uint32_t entry = checking.sites.addVariable(INSTR_SITE_ENTRY, "");
  Constant *globals = describeGlobals(module, checking);
  checking.sites[entry].size = checking.sites.count();
  for (Function *function : functions)
    Checker(checking, *function).run();
  checking.sites.finish("__instr_dead", nullptr, globals);
}

} // namespace instr
