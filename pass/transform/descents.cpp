// The processor guesses which child comes next, and is wrong half the time. It then starts to fetch
// the right one only after the comparison, which has waited for memory itself. So both links are
// read early, and what the next trip would load for either is prefetched.
//
// One link is read that the program would not read, but only in a page that it is sure to touch.
#include "transform/descents.h"

#include "support/fp_exceptions.h"
#include "support/remark.h"
#include "support/sanitizers.h"
#include "support/target_features.h"
#include "transform/pages.h"
#include "transform/prefetch.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {
namespace {

constexpr int64_t MaxNodeSize = 128;
constexpr double MinChildShare = 0.2;
// A tree of fewer levels stays in the cache.
constexpr uint64_t MinDepth = 4;
constexpr size_t MaxDescentBlocks = 64;
constexpr unsigned MaxAddressDepth = 10;
constexpr size_t MaxPrefetchesPerChild = 2;

struct Field {
  explicit Field(Value &address, const DataLayout &layout)
      : node(GetPointerBaseWithConstantOffset(&address, offset, layout)) {}

  int64_t offset = 0;
  Value *node;
};

class Descent {
public:
  // `cursor` is a phi of the loop's header: a pointer to the node, or its index.
  Descent(PHINode &cursor, const Loop &loop, const DominatorTree &tree,
          const BlockFrequencyInfo &counts)
      : cursor(cursor), loop(loop), tree(tree), counts(counts), layout(cursor.getDataLayout()) {}

  bool analyse() {
    if (!findLinks() || !linkType->isIntOrPtrTy() || !dependsOnCursor(node))
      return false;
    home = cast<Instruction>(node)->getParent();
    first = links.front().first;
    end = first;
    for (const int64_t offset : make_first_range(links))
      cover(offset, static_cast<int64_t>(layout.getTypeStoreSize(linkType)));
    if (!isa<BranchInst, SwitchInst>(home->getTerminator()) || !all_of(*home, isHarmless) ||
        !touchesNode(*home) || end - first > MaxNodeSize)
      return false;
    findTargets();
    return !targets.empty();
  }

  void addPrefetches() {
    Instruction *place = home->getTerminator();
    remark(*place, "prefetch",
           "both children, in a tree whose nodes were visited an estimated {0} times",
           Times{countOf(*loop.getHeader())});
    IRBuilder<> builder(place);
    Value *start = builder.CreatePtrToInt(
        builder.CreatePtrAdd(builder.CreateFreeze(node), builder.getInt64(first)),
        builder.getInt64Ty());
    Value *inPage = liesInOnePage(builder, start, end - first);
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(
        inPage, place, false, MDBuilder(place->getContext()).createLikelyBranchWeights()));
    for (const int64_t offset : make_first_range(links)) {
      DenseMap<Value *, Value *> copies;
      copies[&cursor] =
          convert(builder.CreateFreeze(builder.CreateAlignedLoad(
                      linkType, builder.CreatePtrAdd(node, builder.getInt64(offset)), Align(1),
                      /*isVolatile=*/true)),
                  builder);
      for (Value *address : make_second_range(targets))
        emitPrefetch(builder, copyFor(address, copies, builder));
    }
  }

private:
  uint64_t countOf(const BasicBlock &block) const {
    return counts.getBlockProfileCount(&block).value_or(0);
  }

  // The cursor need not be the link itself, but may be its distance from a fixed place, say.
  Value *beforeConversion(Value *value) {
    while (isArithmetic(value) && loop.contains(cast<Instruction>(value))) {
      auto variables = make_filter_range(cast<User>(value)->operand_values(),
                                         [&](Value *each) { return !loop.isLoopInvariant(each); });
      if (!hasSingleElement(variables))
        break;
      conversion.push_back(cast<Instruction>(value));
      value = *variables.begin();
    }
    linkType = value->getType();
    return value;
  }

  Value *convert(Value *link, IRBuilder<> &builder) const {
    for (const Instruction *step : reverse(conversion)) {
      Instruction *copy = step->clone();
      copy->dropPoisonGeneratingFlags();
      *find_if(copy->operands(), [&](Value *each) { return !loop.isLoopInvariant(each); }) = link;
      link = builder.Insert(copy);
    }
    return link;
  }

  // The cursor's next value must always be loaded from one of two fields of one node.
  bool findLinks() {
    SmallSetVector<Value *, 8> values;
    for (const auto &[from, value] : zip(cursor.blocks(), cursor.incoming_values()))
      if (loop.contains(from))
        values.insert(value);
    if (values.size() == 1)
      values.insert(beforeConversion(values.pop_back_val()));
    for (size_t next = 0; next < values.size(); next++) {
      auto *instruction = dyn_cast<Instruction>(values[next]);
      if (!instruction || instruction == &cursor || !loop.contains(instruction))
        return false;
      if (isa<PHINode>(instruction))
        values.insert(instruction->value_op_begin(), instruction->value_op_end());
      else if (auto *load = dyn_cast<LoadInst>(instruction); !load || !addLinks(*load))
        return false;
    }
    return links.size() == 2 && all_of(make_second_range(links), [&](uint64_t count) {
             return share(count, countOf(*loop.getHeader())) >= MinChildShare;
           });
  }

  // LLVM may have made one load of the two, with a select for its address or for its offset.
  bool addLinks(LoadInst &load) {
    using namespace PatternMatch;
    Value *address = load.getPointerOperand();
    Value *left = nullptr;
    Value *right = nullptr;
    uint64_t leftOffset = 0;
    uint64_t rightOffset = 0;
    if (match(address, m_PtrAdd(m_Value(left), m_Select(m_Value(), m_ConstantInt(leftOffset),
                                                        m_ConstantInt(rightOffset)))))
      right = left;
    else if (!match(address, m_Select(m_Value(), m_Value(left), m_Value(right))))
      left = right = address;
    const uint64_t half = countOf(*load.getParent()) / 2;
    return load.isSimple() && load.getPointerAddressSpace() == 0 &&
           addLink(*left, leftOffset, half) && addLink(*right, rightOffset, half);
  }

  bool addLink(Value &address, uint64_t beyond, uint64_t count) {
    const Field field(address, layout);
    if ((node && node != field.node) || !isInt<16>(field.offset) || !isUInt<16>(beyond))
      return false;
    node = field.node;
    links[field.offset + static_cast<int64_t>(beyond)] += count;
    return true;
  }

  void cover(int64_t offset, int64_t size) {
    first = std::min(first, offset);
    end = std::max(end, offset + size);
  }

  // Whether control surely goes on past the instruction, with no memory mapped or unmapped. A loop
  // with an atomic or volatile access may be waiting for that.
  static bool isHarmless(const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return instruction.isTerminator() ||
           (isGuaranteedToTransferExecutionToSuccessor(&instruction) && !instruction.isAtomic() &&
            !instruction.isVolatile() &&
            (!call || call->onlyReadsMemory() || isa<IntrinsicInst>(call) || call->isInlineAsm()));
  }

  // Whether every way on from the start of `block` loads a field of the node in this trip.
  bool touchesNode(BasicBlock &block) {
    for (Instruction &instruction : block) {
      if (auto *load = dyn_cast<LoadInst>(&instruction); load && load->isSimple())
        if (const Field field(*load->getPointerOperand(), layout);
            field.node == node && isInt<16>(field.offset)) {
          cover(field.offset, 1);
          return true;
        }
      if (!isHarmless(instruction))
        return false;
    }
    return isa<BranchInst, SwitchInst>(block.getTerminator()) &&
           all_of(successors(&block), [&](BasicBlock *next) { return leadsToNode(*next); });
  }

  // An inner loop is taken to end. A cycle outside the descent may be a deliberate `for (;;)`.
  bool leadsToNode(BasicBlock &block) {
    if (&block == home || &block == loop.getHeader() || verdicts.size() >= MaxDescentBlocks)
      return false;
    if (verdicts.try_emplace(&block, loop.contains(&block)).second) {
      const bool verdict = touchesNode(block);
      verdicts[&block] = verdict;
    }
    return verdicts[&block];
  }

  static bool isArithmetic(const Value *value) {
    return isa<GetElementPtrInst, CastInst, BinaryOperator, SelectInst, ICmpInst>(value) &&
           !mayRaiseFpException(*cast<Instruction>(value)) &&
           !cast<Instruction>(value)->isIntDivRem();
  }

  bool dependsOnCursor(Value *value, unsigned depth = MaxAddressDepth) const {
    return value == &cursor || (depth > 0 && isArithmetic(value) && !loop.isLoopInvariant(value) &&
                                any_of(cast<User>(value)->operand_values(), [&](Value *operand) {
                                  return dependsOnCursor(operand, depth - 1);
                                }));
  }

  // Other variables are taken to keep the values that they have in this trip.
  bool isAtHand(Value *value) const {
    return !dependsOnCursor(value) && tree.dominates(value, home->getTerminator());
  }

  bool canCopy(Value *value, unsigned depth = MaxAddressDepth) const {
    if (value == &cursor || isAtHand(value))
      return true;
    return depth > 0 && isArithmetic(value) &&
           all_of(cast<User>(value)->operand_values(),
                  [&](Value *operand) { return canCopy(operand, depth - 1); });
  }

  Value *copyFor(Value *value, DenseMap<Value *, Value *> &copies, IRBuilder<> &builder) const {
    if (Value *copy = copies.lookup(value))
      return copy;
    if (isAtHand(value))
      return value;
    Instruction *copy = cast<Instruction>(value)->clone();
    copy->dropPoisonGeneratingFlags();
    for (Use &operand : copy->operands())
      operand = copyFor(operand, copies, builder);
    return copies[value] = builder.Insert(copy);
  }

  // The first load from each object that most trips read.
  void findTargets() {
    for (BasicBlock *block : loop.blocks())
      for (Instruction &instruction : *block)
        if (auto *load = dyn_cast<LoadInst>(&instruction); load && load->isSimple() &&
                                                           load->getPointerAddressSpace() == 0 &&
                                                           targets.size() < MaxPrefetchesPerChild) {
          Value *address = load->getPointerOperand();
          Value *object = Field(*address, layout).node;
          if ((object == node || countOf(*block) >= countOf(*loop.getHeader()) / 2) &&
              dependsOnCursor(address) && canCopy(address))
            targets.insert({object, address});
        }
  }

  PHINode &cursor;
  const Loop &loop;
  const DominatorTree &tree;
  const BlockFrequencyInfo &counts;
  const DataLayout &layout;
  Value *node = nullptr;
  Type *linkType = cursor.getType();
  SmallVector<Instruction *, 2> conversion;   // From a link to the cursor, last step first.
  SmallMapVector<int64_t, uint64_t, 2> links; // How often each is followed, by its offset.
  BasicBlock *home = nullptr;                 // Where the node is first known.
  int64_t first = 0;                          // The part of the node that must lie in one page.
  int64_t end = 0;
  DenseMap<const BasicBlock *, bool> verdicts;                     // Of leadsToNode.
  SmallMapVector<Value *, Value *, MaxPrefetchesPerChild> targets; // Addresses, by their object.
};

bool prefetchInLoop(const Loop &loop, const DominatorTree &tree, const BlockFrequencyInfo &counts) {
  for (PHINode &phi : loop.getHeader()->phis())
    if (Descent descent(phi, loop, tree, counts);
        phi.getType()->isIntOrPtrTy() && descent.analyse()) {
      descent.addPrefetches();
      return true;
    }
  return false;
}

} // namespace

void prefetchChildren(Function &function, FunctionAnalysisManager &analyses, uint64_t hotCount) {
  if (checksAccesses(function) || isX86Without(function, "sse"))
    return;
  SmallVector<BasicBlock *> headers;
  const auto &counts = analyses.getResult<BlockFrequencyAnalysis>(function);
  for (const Loop *loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder())
    if (const uint64_t trips = counts.getBlockProfileCount(loop->getHeader()).value_or(0);
        trips >= hotCount && loop->getNumBlocks() <= MaxDescentBlocks &&
        loop->getLoopPredecessor() &&
        trips / MinDepth >= counts.getBlockProfileCount(loop->getLoopPredecessor()).value_or(0))
      headers.push_back(loop->getHeader());
  for (BasicBlock *header : headers)
    if (prefetchInLoop(*analyses.getResult<LoopAnalysis>(function).getLoopFor(header),
                       analyses.getResult<DominatorTreeAnalysis>(function),
                       analyses.getResult<BlockFrequencyAnalysis>(function)))
      analyses.invalidate(function, PreservedAnalyses::none());
}

} // namespace instr
