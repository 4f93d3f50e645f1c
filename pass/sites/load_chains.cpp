#include "sites/load_chains.h"

#include "sites/diamond.h"
#include "sites/loop_pragmas.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace instr {
namespace {

// How many def-use edges to follow from a select in search of a load.
constexpr unsigned MaxSteps = 6;
// How many unoptimised values to visit in search of what a condition depends on.
constexpr size_t MaxVisited = 200;

bool dependsOnMemory(const Value *value, unsigned steps) {
  const auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || steps == 0)
    return false;
  return instruction->mayReadFromMemory() ||
         (instruction->getNumOperands() <= 3 &&
          any_of(instruction->operands(),
                 [&](const Value *operand) { return dependsOnMemory(operand, steps - 1); }));
}

bool feedsAddress(const Instruction &start) {
  SmallVector<std::pair<const Value *, unsigned>> pending{{&start, 0}};
  SmallPtrSet<const Value *, 16> seen;
  while (!pending.empty()) {
    const auto [value, steps] = pending.pop_back_val();
    for (const User *user : value->users()) {
      if (isa<LoadInst>(user))
        return true;
      if (steps < MaxSteps && isa<PHINode, GetElementPtrInst, CastInst, BinaryOperator>(user) &&
          seen.insert(user).second)
        pending.emplace_back(user, steps + 1);
    }
  }
  return false;
}

// The values that `instruction` depends on. For a load of a local variable, those are the loop's
// stores to it. The arms' stores are left out if another store always overwrites them first.
SmallVector<const Value *> sourcesOf(const Instruction &instruction, const Loop &loop,
                                     const DominatorTree &tree, const Diamond &diamond) {
  const Value *variable = isa<LoadInst>(instruction) ? instruction.getOperand(0) : nullptr;
  if (!isa_and_nonnull<AllocaInst>(variable))
    return SmallVector<const Value *>(instruction.operand_values());
  SmallVector<const Value *> stores;
  if (variable->hasNUsesOrMore(MaxVisited))
    return stores;
  bool isFresh = false;
  for (const User *user : variable->users())
    if (const auto *store = dyn_cast<StoreInst>(user);
        store && store->getPointerOperand() == variable && loop.contains(store)) {
      stores.push_back(store);
      isFresh |= tree.dominates(store, &instruction);
    }
  if (isFresh)
    erase_if(stores, [&](const Value *store) {
      return is_contained(diamond.arms, cast<Instruction>(store)->getParent());
    });
  return stores;
}

// Whether this is a value that the diamond hands on. What an arm only reads is not: in
// `if (most < *p) most = *p`, the branch has no say in `p`.
bool isChosenBy(const Diamond &diamond, const Instruction &instruction) {
  return isa<PHINode>(instruction)
             ? instruction.getParent() == diamond.join
             : isa<StoreInst>(instruction) && is_contained(diamond.arms, instruction.getParent());
}

} // namespace

bool isOnLoadChain(const BranchInst &branch, const LoopInfo &loops, const DominatorTree &tree) {
  const Diamond diamond = diamondOf(branch);
  const Loop *loop = loops.getLoopFor(branch.getParent());
  if (!diamond.join || !loop || hasHints(loop->getLoopID()))
    return false;
  // A value, and whether memory is read between it and the condition.
  using RunOncePass = PointerIntPair<const Value *, 1, bool>;
  SmallVector<RunOncePass> pending{{branch.getCondition(), false}};
  SmallDenseSet<RunOncePass, 32> seen;
  while (!pending.empty() && seen.size() < MaxVisited) {
    const RunOncePass step = pending.pop_back_val();
    const auto *instruction = dyn_cast<Instruction>(step.getPointer());
    if (!instruction || !loop->contains(instruction) || !seen.insert(step).second)
      continue;
    if (step.getInt() && isChosenBy(diamond, *instruction))
      return true;
    const auto *load = dyn_cast<LoadInst>(instruction);
    const bool reads = load ? !isa<AllocaInst>(load->getPointerOperand())
                            : isa<CallBase>(instruction) && instruction->mayReadFromMemory();
    for (const Value *source : sourcesOf(*instruction, *loop, tree, diamond))
      pending.emplace_back(source, step.getInt() || reads);
  }
  return false;
}

bool standsBetweenLoads(const Value &condition, const Instruction &chosen) {
  return dependsOnMemory(&condition, MaxSteps) && feedsAddress(chosen);
}

} // namespace instr
