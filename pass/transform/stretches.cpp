#include "transform/stretches.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace instr {
namespace {

constexpr size_t FewestAdjacentStores = 4;
constexpr size_t LongestStretch = 2000; // Instructions.
constexpr size_t MostTestedPairs = 24;
constexpr int64_t WidestArray = 1 << 16; // Bytes.
constexpr unsigned LongestAddress = 32;  // Instructions.

bool hasAdjacentStores(const AccessedArray &array) {
  const auto follows = [&](int64_t offset) {
    return is_contained(array.storeOffsets, offset - array.storeSize);
  };
  return static_cast<size_t>(count_if(array.storeOffsets, follows)) + 1 >= FewestAdjacentStores;
}

// Whether it can be part of a stretch. Vector comparisons of reals raise more exceptions.
bool isOrdinary(const Instruction &instruction) {
  if (isa<LoadInst, StoreInst>(instruction))
    return !instruction.isVolatile() && !instruction.isAtomic();
  if (isa<CallBase>(instruction))
    return isa<DbgInfoIntrinsic, NoAliasScopeDeclInst, AssumeInst>(instruction) ||
           (isa<IntrinsicInst>(instruction) && isSafeToSpeculativelyExecute(&instruction));
  return !isa<PHINode, AllocaInst, FCmpInst>(instruction) && !instruction.isTerminator() &&
         !instruction.isEHPad() && !instruction.mayReadOrWriteMemory();
}

// Whether `value` can be computed before the stretch.
bool isKnownAtStart(const Value *value, const Stretch &stretch, unsigned &budget) {
  const auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || instruction->getParent() != stretch.first->getParent() ||
      instruction->comesBefore(stretch.first))
    return true;
  if (budget == 0)
    return false;
  budget--;
  return isa<GetElementPtrInst, CastInst, BinaryOperator>(instruction) &&
         !instruction->isIntDivRem() && !instruction->getType()->isFPOrFPVectorTy() &&
         all_of(instruction->operand_values(),
                [&](const Value *operand) { return isKnownAtStart(operand, stretch, budget); });
}

void findArrays(Stretch &stretch, ScalarEvolution &evolution) {
  const DataLayout &layout = stretch.first->getDataLayout();
  for (Instruction &access :
       make_range(stretch.first->getIterator(), std::next(stretch.last->getIterator()))) {
    Value *address = getLoadStorePointerOperand(&access);
    if (!address || address->getType()->getPointerAddressSpace() != 0)
      continue;
    const Type *type = getLoadStoreType(&access);
    if (type->isScalableTy())
      continue;
    const auto size = static_cast<int64_t>(layout.getTypeStoreSize(getLoadStoreType(&access)));
    int64_t offset = 0;
    AccessedArray *array = find_if(stretch.arrays, [&](const AccessedArray &each) {
      const auto *distance = dyn_cast<SCEVConstant>(
          evolution.getMinusSCEV(evolution.getSCEV(address), evolution.getSCEV(each.origin())));
      if (!distance || !distance->getAPInt().abs().ult(WidestArray))
        return false;
      offset = distance->getAPInt().getSExtValue();
      return true;
    });
    if (array == stretch.arrays.end()) {
      unsigned budget = LongestAddress;
      if (stretch.arrays.size() > MostTestedPairs || !isKnownAtStart(address, stretch, budget))
        continue;
      array = &stretch.arrays.emplace_back();
    }
    array->start = std::min(array->start, offset);
    array->end = std::max(array->end, offset + size);
    array->accesses.push_back(&access);
    if (isa<StoreInst>(access) && !type->isVectorTy()) {
      array->storeOffsets.push_back(offset);
      array->storeSize = size;
    }
  }
}

// Whether an access to `other` lies between two to `array`, and may have to stay there.
bool interrupts(const AccessedArray &other, const AccessedArray &array, AAResults &aliases) {
  return any_of(other.accesses, [&](const Instruction *access) {
    return array.accesses.front()->comesBefore(access) &&
           access->comesBefore(array.accesses.back()) &&
           any_of(array.accesses, [&](const Instruction *each) {
             return (isa<StoreInst>(each) || isa<StoreInst>(access)) &&
                    !aliases.isNoAlias(MemoryLocation::get(each), MemoryLocation::get(access));
           });
  });
}

void findPairs(Stretch &stretch, AAResults &aliases) {
  if (none_of(stretch.arrays, hasAdjacentStores))
    return;
  for (const auto &[i, a] : enumerate(stretch.arrays))
    for (const auto &[j, b] : enumerate(ArrayRef(stretch.arrays).take_front(i)))
      if (interrupts(a, b, aliases) || interrupts(b, a, aliases))
        stretch.pairs.emplace_back(i, j);
}

} // namespace

SmallVector<Stretch, 0> findStretches(Function &function, FunctionAnalysisManager &analyses,
                                      double leastCount) {
  SmallVector<Stretch, 0> found;
  for (BasicBlock &block : function) {
    if (static_cast<size_t>(count_if(block, IsaPred<StoreInst>)) < FewestAdjacentStores)
      continue;
    const auto count = static_cast<double>(
        analyses.getResult<BlockFrequencyAnalysis>(function).getBlockProfileCount(&block).value_or(
            0));
    if (count <= leastCount)
      continue;
    for (auto start = block.begin(); start != block.end();) {
      const auto end = std::find_if_not(start, block.end(), isOrdinary);
      if (const size_t size = std::distance(start, end); size && size <= LongestStretch) {
        Stretch stretch{&*start, &*std::prev(end), count, {}, {}};
        findArrays(stretch, analyses.getResult<ScalarEvolutionAnalysis>(function));
        findPairs(stretch, analyses.getResult<AAManager>(function));
        if (!stretch.pairs.empty() && stretch.pairs.size() <= MostTestedPairs)
          found.push_back(std::move(stretch));
      }
      start = std::next(end);
    }
  }
  return found;
}

} // namespace instr
