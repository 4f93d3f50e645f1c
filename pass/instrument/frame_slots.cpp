#include "instrument/frame_slots.h"

#include "support/probe.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace instr {
namespace {

constexpr const char *ShareableMark = "instr.shareable";
// The longest chain of instructions that is computed again to save a slot.
constexpr unsigned MaxRecomputed = 8;

bool clobbersRegisters(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && !call->isInlineAsm() && (!isa<IntrinsicInst>(call) || isa<MemIntrinsic>(call));
}

bool isIntegerArithmetic(const Instruction &instruction) {
  return isa<TruncInst, ZExtInst, SExtInst, PtrToIntInst, IntToPtrInst, BitCastInst, FreezeInst,
             ICmpInst, GetElementPtrInst>(instruction) ||
         (instruction.isBinaryOp() && instruction.getType()->isIntegerTy() &&
          !instruction.isIntDivRem());
}

// Whether `value` can be recomputed from at most one other value, which then takes the slot.
bool isWorthRecomputing(const Value *value) {
  const auto *instruction = dyn_cast<Instruction>(value);
  return instruction && isIntegerArithmetic(*instruction) &&
         count_if(instruction->operands(),
                  [](const Value *operand) { return !isa<Constant>(operand); }) <= 1;
}

// The register allocator has its own place for a phi and for an argument that is passed in memory.
bool canDemote(const Value *value) {
  Type *type = value->getType();
  if (!type->isSized() || type->isScalableTy() || type->isX86_AMXTy() || value->isSwiftError())
    return false;
  if (const auto *argument = dyn_cast<Argument>(value))
    return !argument->hasPassPointeeByValueCopyAttr();
  const auto *instruction = dyn_cast<Instruction>(value);
  return instruction && !isa<PHINode, AllocaInst>(instruction) && !instruction->isTerminator();
}

// Moves the values that the register allocator would spill to variables of their own.
class SpillDemoter {
public:
  explicit SpillDemoter(Function &function) : function(function) {}

  void run() {
    SmallVector<Instruction *> users;
    stretches.reserve(function.getInstructionCount() + function.arg_size());
    for (const Argument &argument : function.args())
      stretches[&argument] = 1;
    unsigned stretch = 0;
    for (BasicBlock &block : function) {
      stretch++;
      for (Instruction &instruction : block) {
        stretch += clobbersRegisters(instruction);
        stretches[&instruction] = stretch;
        users.push_back(&instruction);
      }
    }
    for (Instruction *user : users)
      for (Use &use : user->operands())
        rewrite(use);
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(recomputed);
  }

private:
  // A call reads its operands in one stretch, and defines its result in the next.
  unsigned readAt(const Instruction &user) const {
    return stretches.lookup(&user) - clobbersRegisters(user);
  }

  void rewrite(Use &use) {
    if (!canDemote(use))
      return;
    auto *position = cast<Instruction>(use.getUser());
    if (auto *phi = dyn_cast<PHINode>(position)) {
      // A phi's entries for one predecessor must be the same value.
      BasicBlock *from = phi->getIncomingBlock(use);
      if (stretches.contains(use))
        phi->setIncomingValueForBlock(from, availableAt(use, from->getTerminator(), 0));
    } else {
      use = availableAt(use, position, 0);
    }
  }

  Value *availableAt(Value *value, Instruction *position, unsigned depth) {
    if (!canDemote(value) || stretches.lookup(value) == readAt(*position))
      return value;
    IRBuilder<> builder(position);
    if (depth == MaxRecomputed || !isWorthRecomputing(value) ||
        !all_of(cast<Instruction>(value)->operands(), [&](const Value *operand) {
          return stretches.contains(operand) || isa<Constant>(operand);
        }))
      return builder.CreateLoad(value->getType(), variableFor(value));
    Instruction *copy = cast<Instruction>(value)->clone();
    for (Use &operand : copy->operands())
      operand = availableAt(operand, position, depth + 1);
    recomputed.emplace_back(value);
    return builder.Insert(copy);
  }

  AllocaInst *variableFor(Value *value) {
    AllocaInst *&variable = variables[value];
    if (variable)
      return variable;
    BasicBlock &entry = function.getEntryBlock();
    IRBuilder<> builder(&entry, entry.begin());
    variable = builder.CreateAlloca(value->getType());
    markShareable(*variable);
    auto *definition = dyn_cast<Instruction>(value);
    builder.SetInsertPoint(definition ? definition->getNextNode()
                                      : &*entry.getFirstNonPHIOrDbgOrAlloca());
    builder.CreateStore(value, variable);
    return variable;
  }

  Function &function;
  // A stretch is a part of a block without calls, within which values can stay in registers.
  DenseMap<const Value *, unsigned> stretches; // Where each value is defined.
  DenseMap<const Value *, AllocaInst *> variables;
  SmallVector<WeakTrackingVH> recomputed;
};

// Merges variables whose live ranges do not overlap, as LLVM's stack colouring does when
// optimising.
class SlotColourer {
public:
  explicit SlotColourer(Function &function) : function(function) {
    numbers.reserve(function.getInstructionCount());
    for (const Instruction &instruction : instructions(function)) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      if (call && (call->hasFnAttr(Attribute::ReturnsTwice) ||
                   call->getIntrinsicID() == Intrinsic::eh_sjlj_setjmp))
        setjmps.push_back(numbers.size());
      numbers.try_emplace(&instruction, numbers.size());
    }
  }

  void run(MutableArrayRef<AllocaInst *> variables) {
    // The first variable in a slot is thus large enough for the later ones.
    sort(variables, [&](AllocaInst *a, AllocaInst *b) {
      return std::pair(sizeOf(a), numbers.at(a)) > std::pair(sizeOf(b), numbers.at(b));
    });
    for (AllocaInst *variable : variables)
      assign(variable);
    for (AllocaInst *variable : variables)
      if (variable->use_empty())
        variable->eraseFromParent();
  }

private:
  using Range = std::pair<unsigned, unsigned>; // Instruction numbers, with the end excluded.

  struct Slot {
    AllocaInst *variable;
    BitVector taken; // By instruction number.
  };

  uint64_t sizeOf(const AllocaInst *variable) const {
    return function.getDataLayout().getTypeAllocSize(variable->getAllocatedType());
  }

  void assign(AllocaInst *variable) {
    const SmallVector<Range> ranges = liveRanges(*variable);
    // AddressSanitizer would put red zones around a variable that is accessed as several types.
    const bool mixesTypes = !function.hasFnAttribute(Attribute::SanitizeAddress);
    Slot *slot = find_if(slots, [&](const Slot &slot) {
      return (mixesTypes || slot.variable->getAllocatedType() == variable->getAllocatedType()) &&
             slot.variable->getAlign() >= variable->getAlign() && all_of(ranges, [&](Range range) {
               return slot.taken.find_first_in(range.first, range.second) < 0;
             });
    });
    if (slot == slots.end())
      slot = &slots.emplace_back(Slot{variable, BitVector(numbers.size())});
    else
      variable->replaceAllUsesWith(slot->variable);
    for (const Range &range : ranges)
      slot->taken.set(range.first, range.second);
  }

  // Walks back from each load whose result is used to the stores that reach it.
  SmallVector<Range> liveRanges(const AllocaInst &variable) const {
    SmallVector<Range> ranges;
    SmallVector<unsigned> stores;
    SmallVector<const Instruction *> pending;
    for (const User *user : variable.users()) {
      if (const auto *store = dyn_cast<StoreInst>(user)) {
        stores.push_back(numbers.at(store));
        ranges.emplace_back(stores.back(), stores.back() + 1);
      } else if (!user->use_empty()) {
        pending.push_back(cast<Instruction>(user));
      }
    }
    sort(stores);
    SmallPtrSet<const BasicBlock *, 8> liveOut;
    while (!pending.empty()) {
      const Instruction *last = pending.pop_back_val();
      Range range{numbers.at(&last->getParent()->front()), numbers.at(last) + 1};
      const unsigned *later = lower_bound(stores, range.second);
      if (later != stores.begin() && later[-1] >= range.first)
        range.first = later[-1];
      else
        for (const BasicBlock *from : predecessors(last->getParent()))
          if (liveOut.insert(from).second)
            pending.push_back(from->getTerminator());
      // A longjmp can come back from anywhere, so what is live at a setjmp is live everywhere.
      if (any_of(setjmps, [&](unsigned at) { return at >= range.first && at < range.second; }))
        return {{0, numbers.size()}};
      ranges.push_back(range);
    }
    return ranges;
  }

  Function &function;
  DenseMap<const Instruction *, unsigned> numbers;
  SmallVector<unsigned> setjmps;
  SmallVector<Slot> slots;
};

} // namespace

void markShareable(AllocaInst &variable) {
  variable.setMetadata(ShareableMark, MDNode::get(variable.getContext(), {}));
}

Instruction *skipMovesToVariables(Instruction *position) {
  const auto isMove = [](const Instruction &instruction) {
    if (const auto *store = dyn_cast<StoreInst>(&instruction))
      return store->isSimple() &&
             isa<AllocaInst>(store->getPointerOperand()->stripInBoundsConstantOffsets());
    return probeNumber(instruction) ||
           (isSafeToSpeculativelyExecute(&instruction) && !instruction.mayReadFromMemory());
  };
  while (isMove(*position))
    position = position->getNextNode();
  return position;
}

void shareFrameSlots(Function &function) {
  // Splitting a coroutine relies on how its intrinsics' results are used.
  if (function.isPresplitCoroutine())
    return;
  SpillDemoter(function).run();
  SmallVector<AllocaInst *> variables;
  for (Instruction &instruction : function.getEntryBlock())
    if (auto *variable = dyn_cast<AllocaInst>(&instruction);
        variable && variable->getMetadata(ShareableMark) && isAllocaPromotable(variable))
      variables.push_back(variable);
  if (variables.size() > 1)
    SlotColourer(function).run(variables);
}

} // namespace instr
