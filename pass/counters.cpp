// A counter is at its own address plus the thread's bias. Any call may move a fiber to another
// thread, so the bias is loaded again after each, which also spares a callee-saved register.
#include "counters.h"

#include "returning.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace instr {
namespace {

// A one-byte displacement reaches back from the base over the stamp and this many counters.
constexpr int64_t NearCounters = 15;

// Whether the bias may be another afterwards, or a register would not survive.
bool endsBias(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (!call || probeNumber(instruction))
    return false;
  if (call->isInlineAsm() || isa<IntrinsicInst>(call))
    return mayStop(instruction) ||
           (isa<MemIntrinsic>(call) && !isa<Constant>(cast<MemIntrinsic>(call)->getLength()));
  return true;
}

class Emitter {
public:
  Emitter(Function &function, const Body &body, Image &image, ModuleData &data)
      : function(function), body(body), image(image), data(data), builder(function.getContext()),
        target(function.getParent()->getTargetTriple()),
        anchor(data.counter(body.firstCounter + NearCounters)) {}

  void run(ArrayRef<Count> counts) {
    Instruction *start = &*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    builder.SetInsertPoint(&function.getEntryBlock().front());
    base = builder.CreateAlloca(builder.getPtrTy());
    reloadAfterCalls();
    if (mayComeFirst(function))
      attach(start);
    else
      reload(start);
    // From the back, since splitting a block moves everything after the split.
    for (const Count &count : reverse(counts))
      emit(count);
    DominatorTree tree(function);
    PromoteMemToReg(base, tree);
    for (const WeakTrackingVH &reload : reloads)
      RecursivelyDeleteTriviallyDeadInstructions(reload);
  }

private:
  Value *offset(Value *address, int64_t bytes) {
    return builder.CreateGEP(builder.getInt8Ty(), address, builder.getInt64(bytes));
  }

  Value *counterAt(Value *biased, int64_t index) {
    return offset(biased, (index - NearCounters) * int64_t{sizeof(uint64_t)});
  }

  void reload(Instruction *position) {
    builder.SetInsertPoint(position);
    Value *address = image.loadBiased(builder, anchor);
    builder.CreateStore(address, base);
    reloads.emplace_back(address);
  }

  // Goes on in a cold block, which runs before `position` if the condition holds.
  void continueIf(Value *condition, Instruction *position) {
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(
        condition, position, false, MDBuilder(builder.getContext()).createUnlikelyBranchWeights()));
  }

  void reloadAfterCalls() {
    SmallSetVector<Instruction *, 32> positions;
    for (BasicBlock &block : function)
      for (Instruction &instruction : block) {
        if (!endsBias(instruction))
          continue;
        if (!instruction.isTerminator())
          positions.insert(instruction.getNextNode());
        else
          for (BasicBlock *next : successors(&block))
            positions.insert(&*next->getFirstInsertionPt());
      }
    for (Instruction *position : positions)
      reload(position);
  }

  // A stamp is 0 in a thread without a block, so noting a first run takes no second test.
  void attach(Instruction *start) {
    BasicBlock *entry = start->getParent();
    if (body.hasStamp) {
      reload(start);
      Value *stamp = counterAt(builder.CreateLoad(builder.getPtrTy(), base), -1);
      continueIf(builder.CreateIsNull(loadWord(builder.getInt64Ty(), stamp)), start);
      image.callThunk(builder, "__instr_enter", data.counter(body.firstCounter - 1),
                      /*passImage=*/true);
      reload(&*builder.GetInsertPoint());
    } else {
      builder.SetInsertPoint(start);
      continueIf(builder.CreateIsNull(image.loadBias(builder)), start);
      image.callThunk(builder, "__instr_attach", {}, /*passImage=*/true);
      reload(start);
    }
    // A fixed-size variable outside the entry block would be allocated at run time.
    for (Instruction &instruction : make_early_inc_range(*start->getParent()))
      if (auto *variable = dyn_cast<AllocaInst>(&instruction);
          variable && isa<Constant>(variable->getArraySize()))
        variable->moveBefore(*entry, entry->begin());
  }

  void emit(const Count &count) {
    builder.SetInsertPoint(count.position);
    Value *biased = builder.CreateLoad(builder.getPtrTy(), base);
    if (count.kind == Count::Value || count.kind == Count::Target) {
      lookUp(count, biased);
      return;
    }
    if (count.kind == Count::Seldom) {
      continueIf(count.operand, count.position);
      add(counterAt(biased, count.index), nullptr);
      return;
    }
    Value *counter = counterAt(biased, count.index);
    Value *operand =
        count.operand ? builder.CreateZExt(count.operand, builder.getInt64Ty()) : nullptr;
    if (count.kind >= Count::Outcome)
      sample(count, biased, counter, operand);
    else if (count.kind == Count::Indexed)
      addIndexed(biased, (count.index - NearCounters) * int64_t{sizeof(uint64_t)}, operand);
    else
      add(counter, operand);
  }

  // The displacement is spelled out, or LICM would keep an address for each label in a register.
  void addIndexed(Value *biased, int64_t displacement, Value *index) {
    if (target.isArch64Bit())
      assemble(("incq " + Twine(displacement) + "($0,$1,8)").str(), "r,r",
               {builder.CreatePtrToInt(biased, builder.getInt64Ty()), index});
    else
      add(builder.CreateGEP(builder.getInt64Ty(), offset(biased, displacement), index), nullptr);
  }

  Value *locate(Constant *unbiased, Value *biased) {
    return builder.CreateGEP(builder.getInt8Ty(), biased,
                             builder.CreatePtrDiff(builder.getInt8Ty(), unbiased, anchor));
  }

  void sample(const Count &count, Value *biased, Value *sampler, Value *operand) {
    if (count.kind != Count::Stride) {
      Value *due = assemble("decl $1", "={@ccs},=*m", sampler, builder.getInt8Ty());
      continueIf(builder.CreateIsNotNull(due), count.position);
    }
    operand = builder.CreateFreeze(operand);
    if (count.kind == Count::Outcome || count.kind == Count::Trips)
      image.callThunk(
          builder, count.kind == Count::Trips ? "__instr_sample_trips" : "__instr_sample_outcome",
          {sampler, operand});
    else
      image.callThunk(builder,
                      count.kind == Count::Stride ? "__instr_count_stride" : "__instr_sample_value",
                      {sampler, operand, locate(data.valueTable(count.table), biased)});
  }

  // Adds `amount`, or 1 if it is null. A signal handler shares its thread's counters, so the load
  // and the store must be one instruction; no other thread does, so it needs no lock.
  void add(Value *counter, Value *amount) {
    if (target.getArch() == Triple::x86_64) {
      if (amount)
        assemble("addq $1, $0", "=*m,r", {counter, amount});
      else
        increment(counter);
    } else {
      amount = builder.CreateTrunc(amount ? amount : builder.getInt64(1), builder.getInt32Ty());
      assemble("addl $2, $0\n\tadcl $$0, $1", "=*m,=*m,ir", {counter, offset(counter, 4), amount});
    }
  }

  // Not in assembly, each piece of which takes LLVM as long as a small function. The optimising
  // instruction selector makes one `incq` of these three; the other one needs it spelled out.
  void increment(Value *counter) {
    if (function.hasOptNone() || !data.unit().optimising) {
      assemble("incq $0", "=*m", {counter});
      return;
    }
    Value *old = loadWord(builder.getInt64Ty(), counter);
    builder.CreateStore(builder.CreateAdd(old, builder.getInt64(1)), counter, /*isVolatile=*/true)
        ->setNoSanitizeMetadata();
  }

  Value *assemble(StringRef code, StringRef constraints, ArrayRef<Value *> operands,
                  Type *result = nullptr) {
    const SmallVector<Type *, 4> types = typesOf(operands);
    CallInst *call = builder.CreateCall(
        InlineAsm::get(FunctionType::get(result ? result : builder.getVoidTy(), types, false), code,
                       (constraints + ",~{flags}").str(),
                       /*hasSideEffects=*/!constraints.contains('m')),
        operands);
    for (const auto &[i, type] : enumerate(types))
      if (type->isPointerTy())
        call->addParamAttr(
            i, Attribute::get(builder.getContext(), Attribute::ElementType, builder.getInt64Ty()));
    // No load or store of the program's can touch a counter.
    call->setOnlyAccessesInaccessibleMemory();
    call->setDoesNotThrow();
    call->addFnAttr(Attribute::WillReturn);
    call->addFnAttr(Attribute::NoMerge);
    call->setNoSanitizeMetadata();
    return call;
  }

  // Tries the cell that the value's hint names, and leaves the rest of the table to the runtime.
  void lookUp(const Count &count, Value *biased) {
    const bool isTarget = count.kind == Count::Target;
    Constant *table = isTarget ? data.targetTable(count.index) : data.valueTable(count.index);
    Value *value = builder.CreateZExt(builder.CreateFreeze(count.operand), builder.getInt64Ty());
    Value *hash =
        builder.CreateLShr(builder.CreateMul(builder.CreateTrunc(value, builder.getInt32Ty()),
                                             builder.getInt32(INSTR_HASH_MULTIPLIER)),
                           32 - INSTR_HINT_BITS);
    // The constant part comes last, where it folds into the instruction that uses the address.
    const auto locateAt = [&](Constant *unbiased, Value *bytes) {
      return locate(unbiased, builder.CreateGEP(builder.getInt8Ty(), biased,
                                                builder.CreateZExt(bytes, builder.getInt64Ty())));
    };
    Value *cell =
        builder.CreateAnd(loadWord(builder.getInt8Ty(), locateAt(data.hintsFor(table), hash)),
                          (INSTR_TABLE_SIZE - 1) * sizeof(instr_cell));
    Value *key = loadWord(builder.getInt64Ty(), locateAt(table, cell));
    Value *salt = isTarget ? image.loadTargetSalt(builder) : builder.getInt64(INSTR_VALUE_SALT);

    Instruction *hit = nullptr;
    Instruction *miss = nullptr;
    SplitBlockAndInsertIfThenElse(builder.CreateICmpEQ(key, builder.CreateXor(value, salt)),
                                  count.position, &hit, &miss,
                                  MDBuilder(builder.getContext()).createLikelyBranchWeights());
    builder.SetInsertPoint(hit);
    add(offset(locateAt(table, cell), offsetof(instr_cell, hits)), nullptr);
    builder.SetInsertPoint(miss);
    if (isTarget)
      value = builder.CreateIntToPtr(value, builder.getPtrTy());
    image.callThunk(builder, isTarget ? "__instr_find_target" : "__instr_find_value",
                    {locate(table, biased), value, locateAt(data.hintsFor(table), hash)},
                    /*passImage=*/isTarget);
  }

  Value *loadWord(Type *type, Value *address) {
    LoadInst *load = builder.CreateLoad(type, address, /*isVolatile=*/true);
    load->setNoSanitizeMetadata();
    return load;
  }

  Function &function;
  const Body &body;
  Image &image;
  ModuleData &data;
  IRBuilder<> builder;
  const Triple target;
  Constant *const anchor;     // The unbiased address that `base` is the biased one of.
  AllocaInst *base = nullptr; // Becomes a register at the end.
  std::vector<WeakTrackingVH> reloads;
};

} // namespace

bool mayComeFirst(const Function &function) {
  return !function.hasLocalLinkage() || function.hasAddressTaken() ||
         any_of(function.users(), [](const User *user) {
           const auto *call = dyn_cast<CallBase>(user);
           return !call || !isProfiled(*call->getFunction());
         });
}

void emitCounts(Function &function, ArrayRef<Count> counts, const Body &body, Image &image,
                ModuleData &data) {
  Emitter(function, body, image, data).run(counts);
}

} // namespace instr
