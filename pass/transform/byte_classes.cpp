// A test such as "is this a letter, a digit or an underscore" is a tree of branches, and so is a
// switch once it is lowered. Its outcome may be the same nearly every time, and yet the way through
// the tree changes from byte to byte, which the processor mispredicts. So a table is put in front,
// which tells in one branch whether the byte goes to the usual exit. Other bytes take the tree.
#include "transform/byte_classes.h"

#include "annotate/weights.h"
#include "sites/diamond.h"
#include "support/globals.h"
#include "support/remark.h"
#include "transform/estimated_time.h"
#include "transform/fold.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

#include <bitset>

using namespace llvm;

namespace instr {
namespace {

constexpr unsigned ByteValues = 256;
constexpr size_t MaxTreeSize = 16;    // Basic blocks.
constexpr ptrdiff_t MaxTestSize = 12; // Instructions.
// The table must save this many mispredictions for each time that it is used.
constexpr double MinSaving = 0.04;
constexpr double MinUsualShare = 0.5;
// With fewer cases, LLVM lowers a switch to tests for equality, which are as good as a table.
constexpr unsigned FewestCasesForTree = 3;
// The share of a switch's usual bytes that are taken to lie on the rarer side of its first test.
constexpr double SwitchMisses = 0.15;

using Edge = std::pair<BasicBlock *, BasicBlock *>;
using Bytes = std::bitset<ByteValues>;

Value *conditionOf(const BasicBlock &block) {
  const Instruction *terminator = block.getTerminator();
  return isa<BranchInst, SwitchInst>(terminator) && !block.getUniqueSuccessor() &&
                 terminator->getNumSuccessors() <= ByteValues
             ? terminator->getOperand(0)
             : nullptr;
}

// The one value from which `value` is computed, or `value` itself if there are several.
Value *sourceOf(Value *value, unsigned depth = MaxFoldingDepth) {
  auto *instruction = dyn_cast<Instruction>(value);
  if (depth == 0 || !instruction ||
      !isa<ICmpInst, BinaryOperator, SelectInst, ZExtInst, SExtInst, TruncInst, FreezeInst>(value))
    return value;
  Value *source = nullptr;
  for (Value *operand : instruction->operands()) {
    Value *each = isa<Constant>(operand) ? source : sourceOf(operand, depth - 1);
    if (source && each != source)
      return value;
    source = each;
  }
  return source ? source : value;
}

// Small constants are more likely an enumeration, whose other values all lie on one side.
bool picksOutCharacters(const SwitchInst &choice) {
  return choice.getNumCases() >= FewestCasesForTree &&
         any_of(choice.cases(), [](const auto &each) { return each.getCaseValue()->uge(' '); });
}

bool passesSameValues(const Edge &a, const Edge &b) {
  return a.second == b.second && all_of(a.second->phis(), [&](const PHINode &phi) {
           return phi.getIncomingValueForBlock(a.first) == phi.getIncomingValueForBlock(b.first);
         });
}

// The basic blocks from `root` on that do nothing but test `key`.
class TestTree {
public:
  TestTree(BasicBlock &root, Value &key, const DominatorTree &dominators,
           const BranchProbabilityInfo &odds)
      : root(root), key(key), dominators(dominators), odds(odds) {
    blocks.insert(&root);
    for (size_t next = 0; next < blocks.size(); next++)
      for (BasicBlock *block : successors(blocks[next]))
        if (blocks.size() < MaxTreeSize && onlyTests(*block))
          blocks.insert(block);
  }

  // Chooses the exit that a table would serve best, and returns whether it pays.
  bool chooseExit() {
    const MapVector<Edge, double> flows = edgeFlows();
    double saving = 0;
    for (const auto &[edge, flow] : flows) {
      if (isInside(edge.second) || flow < MinUsualShare / MaxTreeSize)
        continue;
      const double each = savingFor(edge, flows);
      if (const auto needed = each > saving ? hoistingFor(edge) : std::nullopt) {
        hoisted = *needed;
        saving = each;
        exit = edge;
      }
    }
    if (saving < MinSaving)
      return false;
    for (unsigned byte = 0; byte < ByteValues; byte++)
      if (const std::optional<Edge> taken = exitOf(byte))
        members[byte] = passesSameValues(*taken, exit);
    return (members ^ (members << 1)).count() > 2;
  }

  void addTable() {
    const double usual = shareOf(&root);
    remark(*root.getTerminator(), "classes",
           "one lookup in a table serves {0:P0} of the values that were tested", usual);
    Instruction *firstTest = root.getTerminator();
    for (Instruction *instruction : hoisted) {
      instruction->dropUBImplyingAttrsAndMetadata();
      instruction->moveBefore(root, firstTest->getIterator());
    }
    for (BasicBlock *block : blocks)
      leaveOutUsual(*block);
    SmallVector<Value *> values;
    for (PHINode &phi : exit.second->phis())
      values.push_back(phi.getIncomingValueForBlock(exit.first));
    MDNode *loopId = exit.first->getTerminator()->getMetadata(LLVMContext::MD_loop);
    BasicBlock *tests = root.splitBasicBlock(firstTest);
    root.getTerminator()->eraseFromParent();
    IRBuilder<> builder(&root);
    builder.SetCurrentDebugLocation(firstTest->getDebugLoc());
    BranchInst *shortcut = builder.CreateCondBr(isMember(builder), exit.second, tests);
    setShares(*shortcut, {usual, 1 - usual});
    shortcut->setMetadata(LLVMContext::MD_loop, loopId);
    for (auto [phi, value] : zip(exit.second->phis(), values))
      phi.addIncoming(value, &root);
  }

  SmallSetVector<BasicBlock *, MaxTreeSize> blocks;

private:
  // All its predecessors are in the tree already, so the tree has no cycle and one entry.
  bool onlyTests(BasicBlock &block) const {
    if (&block == &root || !block.phis().empty() || block.sizeWithoutDebug() > MaxTestSize ||
        !all_of(predecessors(&block), [&](BasicBlock *each) { return blocks.contains(each); }) ||
        any_of(block, [](const Instruction &each) { return each.mayHaveSideEffects(); }))
      return false;
    Value *condition = conditionOf(block);
    return condition && foldGiven(condition, key, *ConstantInt::get(key.getType(), 0));
  }

  double oddsOf(const BasicBlock *from, const BasicBlock *to) const {
    return asShare(odds.getEdgeProbability(from, to));
  }

  // For each time that the root runs.
  MapVector<Edge, double> edgeFlows() const {
    MapVector<Edge, double> flows;
    DenseMap<BasicBlock *, double> reaching{{&root, 1}};
    for (BasicBlock *block : blocks)
      for (BasicBlock *next : successors(block))
        if (const double flow = reaching[block] * oddsOf(block, next);
            flows.insert({{block, next}, flow}).second && next != &root)
          reaching[next] += flow;
    return flows;
  }

  bool isInside(BasicBlock *block) const { return block != &root && blocks.contains(block); }

  // The share of the executions of an edge, or of a block, that end at `target`.
  double shareOf(const Edge &edge, const Edge &target) const {
    return isInside(edge.second) ? shareOf(edge.second, target) : passesSameValues(edge, target);
  }
  double shareOf(BasicBlock *block, const Edge &target) const {
    double sum = 0;
    for (BasicBlock *next : SmallSetVector<BasicBlock *, 4>(succ_begin(block), succ_end(block)))
      sum += oddsOf(block, next) * shareOf({block, next}, target);
    return sum;
  }
  double shareOf(BasicBlock *block) const { return shareOf(block, exit); }

  // A predictor that knows nothing more guesses the likeliest way, and misses all the others.
  double savingFor(const Edge &target, const MapVector<Edge, double> &flows) const {
    const double usual = shareOf(&root, target);
    if (usual < MinUsualShare)
      return 0;
    double saved = usual - 1;
    for (BasicBlock *block : blocks) {
      double all = 0;
      double most = 0;
      double allLeft = 0;
      double mostLeft = 0;
      for (const auto &[edge, flow] : flows) {
        if (edge.first != block)
          continue;
        const double left = flow * (1 - shareOf(edge, target));
        all += flow;
        allLeft += left;
        most = std::max(most, flow);
        mostLeft = std::max(mostLeft, left);
      }
      saved += (all - most) - (allLeft - mostLeft);
      if (const auto *choice = dyn_cast<SwitchInst>(block->getTerminator());
          choice && picksOutCharacters(*choice))
        saved +=
            (all - allLeft) * SwitchMisses * shareOf({block, choice->getDefaultDest()}, target);
    }
    return saved;
  }

  // The instructions of the tree whose values are needed beyond `target`, if they can all be
  // computed in the root.
  std::optional<SmallVector<Instruction *>> hoistingFor(const Edge &target) const {
    SmallVector<Instruction *> needed;
    const auto isNeeded = [&](const Instruction &instruction) {
      return any_of(instruction.uses(), [&](const Use &use) {
        auto *user = cast<Instruction>(use.getUser());
        if (const auto *phi = dyn_cast<PHINode>(user);
            phi && blocks.contains(phi->getIncomingBlock(use)))
          return Edge(phi->getIncomingBlock(use), user->getParent()) == target;
        return isInside(user->getParent())
                   ? is_contained(needed, user)
                   : dominators.dominates(instruction.getParent(), target.second);
      });
    };
    for (BasicBlock *block : reverse(drop_begin(blocks)))
      for (Instruction &instruction : reverse(*block))
        if (isNeeded(instruction)) {
          if (!isCheapToSpeculate(instruction))
            return std::nullopt;
          needed.push_back(&instruction);
        }
    std::reverse(needed.begin(), needed.end());
    return needed;
  }

  std::optional<Edge> exitOf(unsigned byte) const {
    Constant *value = ConstantInt::get(key.getType(), byte);
    for (BasicBlock *block = &root;;) {
      auto *outcome = dyn_cast_or_null<ConstantInt>(foldGiven(conditionOf(*block), key, *value));
      if (!outcome)
        return std::nullopt;
      auto *choice = dyn_cast<SwitchInst>(block->getTerminator());
      BasicBlock *next = choice ? choice->findCaseValue(outcome)->getCaseSuccessor()
                                : block->getTerminator()->getSuccessor(outcome->isZero());
      if (!isInside(next))
        return Edge(block, next);
      block = next;
    }
  }

  void leaveOutUsual(BasicBlock &block) const {
    SmallVector<double> left;
    for (const auto [way, next] : enumerate(successors(&block)))
      left.push_back(asShare(odds.getEdgeProbability(&block, static_cast<unsigned>(way))) *
                     (1 - shareOf({&block, next}, exit)));
    setShares(*block.getTerminator(), left);
  }

  // A key that is wider than a byte has one more entry, for all other values.
  Value *isMember(IRBuilder<> &builder) const {
    SmallVector<uint8_t, ByteValues + 1> entries;
    for (unsigned byte = 0; byte < ByteValues; byte++)
      entries.push_back(members[byte]);
    Value *index = builder.CreateZExt(builder.CreateFreeze(&key), builder.getInt64Ty());
    if (!key.getType()->isIntegerTy(8)) {
      entries.push_back(0);
      index = builder.CreateBinaryIntrinsic(Intrinsic::umin, index, builder.getInt64(ByteValues));
    }
    GlobalVariable *table = definePrivate(
        *root.getModule(), ConstantDataArray::get(root.getContext(), entries), true, "instr.class");
    table->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
    return builder.CreateIsNotNull(
        builder.CreateLoad(builder.getInt8Ty(), builder.CreatePtrAdd(table, index)));
  }

  BasicBlock &root;
  Value &key;
  const DominatorTree &dominators;
  const BranchProbabilityInfo &odds;
  Edge exit;
  SmallVector<Instruction *> hoisted;
  Bytes members;
};

bool isKey(const Value *value) {
  return value->getType()->isIntegerTy(8) || value->getType()->isIntegerTy(16) ||
         value->getType()->isIntegerTy(32);
}

} // namespace

void lookUpByteClasses(Function &function, FunctionAnalysisManager &analyses, uint64_t hotCount) {
  // Trees share no basic block, so changing one leaves the analyses valid for the others.
  SmallPtrSet<BasicBlock *, 16> done;
  for (BasicBlock *block : hotBlocksInOrder(function, analyses, hotCount)) {
    Value *condition = conditionOf(*block);
    Value *key = condition ? sourceOf(condition) : nullptr;
    if (!key || !isKey(key) || done.contains(block))
      continue;
    TestTree tree(*block, *key, analyses.getResult<DominatorTreeAnalysis>(function),
                  analyses.getResult<BranchProbabilityAnalysis>(function));
    if (!tree.chooseExit())
      continue;
    done.insert(tree.blocks.begin(), tree.blocks.end());
    tree.addTable();
  }
  if (!done.empty())
    analyses.invalidate(function, PreservedAnalyses::none());
}

} // namespace instr
