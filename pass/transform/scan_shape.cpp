#include "transform/scan_shape.h"

#include "support/fp_exceptions.h"
#include "transform/estimated_time.h"
#include "transform/fold.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace instr {
namespace {

constexpr size_t MaxTripSize = 40; // Instructions.
constexpr unsigned MaxExpressionDepth = 8;
constexpr double MaxRunShare = 0.9999;

using MaybeStep = std::optional<int64_t>;

bool isElement(const Type *type) {
  return type->isIntegerTy(8) || type->isIntegerTy(16) || type->isIntegerTy(32);
}

// For an instruction that adds a multiple of its second operand to its first, that multiple.
MaybeStep factorOfSecondOperand(const Instruction &instruction) {
  if (const auto *address = dyn_cast<GetElementPtrInst>(&instruction))
    return address->getNumIndices() == 1 && isElement(address->getSourceElementType()) &&
                   address->getOperand(1)->getType()->isIntegerTy(64)
               ? MaybeStep(address->getSourceElementType()->getIntegerBitWidth() / 8)
               : std::nullopt;
  if (instruction.getOpcode() == Instruction::Sub)
    return -1;
  return instruction.getOpcode() == Instruction::Add ? MaybeStep(1) : std::nullopt;
}

class ScanFinder {
public:
  explicit ScanFinder(Loop &loop) : loop(loop), layout(loop.getHeader()->getDataLayout()) {
    scan.loop = &loop;
  }

  std::optional<Scan> find(const BranchProbabilityInfo &probabilities) {
    if (!followPath(probabilities))
      return std::nullopt;
    for (PHINode &phi : loop.getHeader()->phis())
      if (const MaybeStep step = stepOfPhi(phi))
        scan.steps.emplace_back(&phi, *step);
      else
        scan.carried.push_back(&phi);
    if (!findLoads() || !all_of(scan.carried, [&](PHINode *phi) { return carriesByte(*phi); }))
      return std::nullopt;
    for (const auto &[i, block] : enumerate(scan.path))
      if (!addDecision(*block->getTerminator(), scan.path[(i + 1) % scan.path.size()]))
        return std::nullopt;
    const bool usable = scan.loads.size() == 2
                            ? compared && !scan.bounds.empty()
                            : scan.stops.any() || !scan.sought.empty() || !scan.tests.empty();
    return usable ? std::optional(scan) : std::nullopt;
  }

private:
  bool followPath(const BranchProbabilityInfo &probabilities) {
    double stays = 1;
    size_t size = 0;
    for (BasicBlock *block = loop.getHeader(); !is_contained(scan.path, block);) {
      size += block->sizeWithoutDebug();
      if (size > MaxTripSize || !loop.contains(block) ||
          !isa<BranchInst, SwitchInst>(block->getTerminator()) ||
          any_of(*block, [](const Instruction &each) {
            return each.mayHaveSideEffects() || mayRaiseFpException(each);
          }))
        return false;
      scan.path.push_back(block);
      const auto likelihood = [&, from = block](const BasicBlock *to) {
        return probabilities.getEdgeProbability(from, to);
      };
      block = *max_element(successors(block), [&](const BasicBlock *a, const BasicBlock *b) {
        return likelihood(a) < likelihood(b);
      });
      stays *= asShare(likelihood(block));
      scan.length = 1 / (1 - std::min(stays, MaxRunShare));
      if (block == loop.getHeader())
        return true;
    }
    return false;
  }

  Value *nextOf(const PHINode &phi) const {
    return scan.resolve(phi.getIncomingValueForBlock(scan.path.back()));
  }

  MaybeStep stepOfPhi(PHINode &phi) const {
    using namespace PatternMatch;
    Value *next = nextOf(phi);
    if (next == &phi)
      return 0;
    Value *from = nullptr;
    const APInt *step = nullptr;
    const bool steps = (match(next, m_Add(m_Value(from), m_APInt(step))) ||
                        match(next, m_PtrAdd(m_Value(from), m_APInt(step)))) &&
                       scan.resolve(from) == &phi && phi.getType()->isIntOrPtrTy();
    return steps && step->isSignedIntN(16) ? MaybeStep(step->getSExtValue()) : std::nullopt;
  }

  // By how much `value` grows in each iteration along the usual path. Only sums, differences and
  // addresses made of induction variables and loop invariants have a step.
  MaybeStep stepOf(Value *value, unsigned depth = MaxExpressionDepth) const {
    value = scan.resolve(value);
    if (loop.isLoopInvariant(value))
      return 0;
    for (const auto &[phi, step] : scan.steps)
      if (phi == value)
        return step;
    auto *instruction = cast<Instruction>(value);
    const MaybeStep factor = factorOfSecondOperand(*instruction);
    if (depth == 0 || !factor)
      return std::nullopt;
    const MaybeStep left = stepOf(instruction->getOperand(0), depth - 1);
    const MaybeStep right = stepOf(instruction->getOperand(1), depth - 1);
    return left && right ? MaybeStep(*left + *factor * *right) : std::nullopt;
  }

  bool findLoads() {
    for (BasicBlock *block : scan.path)
      for (Instruction &instruction : *block)
        if (auto *load = dyn_cast<LoadInst>(&instruction);
            load && load->isSimple() && isElement(load->getType()) &&
            load->getPointerAddressSpace() == 0 &&
            stepOf(load->getPointerOperand()) == load->getType()->getIntegerBitWidth() / 8)
          scan.loads.push_back(load);
    const auto isWide = [](const LoadInst *load) { return !load->getType()->isIntegerTy(8); };
    if (all_of(scan.loads, isWide))
      return scan.loads.size() == 1 && scan.carried.empty();
    erase_if(scan.loads, isWide);
    return scan.loads.size() == 1 || (scan.loads.size() == 2 && scan.carried.empty());
  }

  bool searchesBytes() const { return scan.loads.size() == 1 && scan.elementSize() == 1; }

  // Whether `value` can be computed for a vector of elements, in lanes of at most 32 bits.
  bool isLaneWise(Value *value, unsigned depth = MaxExpressionDepth) const {
    value = scan.resolve(value);
    if (!isElement(value->getType()))
      return false;
    if (value == scan.loads[0] || loop.isLoopInvariant(value))
      return true;
    const auto *step = cast<Instruction>(value);
    return depth > 0 &&
           (isa<ZExtInst, SExtInst, TruncInst>(step) || step->isBitwiseLogicOp() ||
            is_contained({Instruction::Add, Instruction::Sub}, step->getOpcode())) &&
           all_of(step->operands(), [&](Value *each) { return isLaneWise(each, depth - 1); });
  }

  Value *unextended(Value *value) const {
    value = scan.resolve(value);
    return isa<ZExtInst, SExtInst>(value) && !loop.isLoopInvariant(value)
               ? scan.resolve(cast<Instruction>(value)->getOperand(0))
               : value;
  }

  // Whether `phi` holds the previous iteration's byte. No other path may join the usual one, or the
  // phi could hold something else.
  bool carriesByte(const PHINode &phi) const {
    return unextended(nextOf(phi)) == scan.loads[0] &&
           all_of(drop_begin(scan.path),
                  [](const BasicBlock *block) { return block->getUniquePredecessor(); });
  }

  // Constant-folds `value`, taking both the loaded and the carried byte to be `byte`. The flags
  // tell which of the two it used. Returns null on failure.
  Constant *fold(Value *value, Constant *byte, bool &usesCarried, bool &usesByte) const {
    return foldWith(value, [&](Value *each) -> Value * {
      each = scan.resolve(each);
      if (each == scan.loads[0]) {
        usesByte = true;
        return byte;
      }
      if (is_contained(scan.carried, each)) {
        bool ignored = false;
        usesCarried = true;
        return fold(nextOf(*cast<PHINode>(each)), byte, ignored, ignored);
      }
      return isa<Constant>(each) || !loop.isLoopInvariant(each) ? each : nullptr;
    });
  }

  // Tries all 256 bytes on a condition that depends on one byte alone, and records as stops those
  // for which the loop leaves the usual path.
  bool addStops(Value *value, function_ref<bool(const ConstantInt &)> stays) {
    std::bitset<256> stops;
    bool usesCarried = false;
    bool usesByte = false;
    for (unsigned byte = 0; byte < stops.size() && searchesBytes(); byte++) {
      const Constant *result =
          fold(value, ConstantInt::get(scan.loads[0]->getType(), byte), usesCarried, usesByte);
      if (!result)
        return false;
      stops[byte] = !isa<ConstantInt>(result) || !stays(*cast<ConstantInt>(result));
    }
    if (usesCarried == usesByte)
      return false;
    scan.stops |= stops;
    return true;
  }

  bool addDecision(Instruction &terminator, const BasicBlock *next) {
    if (terminator.getParent()->getUniqueSuccessor())
      return true;
    if (auto *choice = dyn_cast<SwitchInst>(&terminator))
      return addStops(choice->getCondition(), [&](const ConstantInt &value) {
        return choice->findCaseValue(&value)->getCaseSuccessor() == next;
      });
    return addCondition(cast<BranchInst>(terminator).getCondition(),
                        terminator.getSuccessor(0) == next);
  }

  bool addCondition(Value *condition, bool holds) {
    using namespace PatternMatch;
    condition = scan.resolve(condition);
    if (loop.isLoopInvariant(condition))
      return false;
    if (addStops(condition, [&](const ConstantInt &value) { return value.isOne() == holds; }))
      return true;
    Value *left = nullptr;
    Value *right = nullptr;
    if (holds ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
              : match(condition, m_LogicalOr(m_Value(left), m_Value(right))))
      return addCondition(left, holds) && addCondition(right, holds);
    auto *test = dyn_cast<ICmpInst>(condition);
    if (!test)
      return false;
    const CmpInst::Predicate predicate = holds ? test->getPredicate() : test->getInversePredicate();
    return addComparison(predicate, test->getOperand(0), test->getOperand(1)) ||
           addComparison(CmpInst::getSwappedPredicate(predicate), test->getOperand(1),
                         test->getOperand(0)) ||
           addTest(*test, holds);
  }

  bool addTest(ICmpInst &test, bool holds) {
    if (scan.loads.size() != 1 || !scan.carried.empty() || !isLaneWise(test.getOperand(0)) ||
        !isLaneWise(test.getOperand(1)))
      return false;
    scan.tests.emplace_back(&test, holds);
    return true;
  }

  bool addComparison(CmpInst::Predicate predicate, Value *left, Value *right) {
    if (scan.loads.size() == 2 && predicate == CmpInst::ICMP_EQ &&
        scan.resolve(left) == scan.loads[0] && scan.resolve(right) == scan.loads[1])
      return compared = true;
    if (stepOf(right) != 0)
      return false;
    if (searchesBytes() && predicate == CmpInst::ICMP_NE &&
        (unextended(left) == scan.loads[0] || is_contained(scan.carried, unextended(left)))) {
      scan.sought.push_back(right);
      return true;
    }
    const int64_t step = stepOf(left).value_or(0);
    predicate = CmpInst::getStrictPredicate(predicate);
    const bool ends = predicate == CmpInst::ICMP_NE ||
                      (step > 0 ? ICmpInst::isLT(predicate) : ICmpInst::isGT(predicate));
    if (step == 0 || !ends || layout.getTypeSizeInBits(left->getType()) > 64)
      return false;
    scan.bounds.push_back({predicate, left, right, step});
    return true;
  }

  Loop &loop;
  const DataLayout &layout;
  Scan scan;
  bool compared = false;
};

} // namespace

Value *Scan::resolve(Value *value) const {
  while (auto *phi = dyn_cast<PHINode>(value)) {
    const auto *at = find(drop_begin(path), phi->getParent());
    if (at == path.end())
      break;
    value = phi->getIncomingValueForBlock(at[-1]);
  }
  return value;
}

std::optional<Scan> findScan(Loop &loop, const BranchProbabilityInfo &probabilities) {
  return ScanFinder(loop).find(probabilities);
}

} // namespace instr
