#include "lower/implied_conditions.h"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace instr {
namespace {

// How far up the dominator tree a deciding branch is looked for.
constexpr unsigned MaxDominators = 12;

// A condition with its negations and freezes stripped. It is either the comparison of `left` and
// `right`, or the value `left` if `right` is null.
struct Question {
  explicit Question(Value *condition) : left(condition) {
    for (Value *inner = nullptr;; left = inner) {
      if (match(left, m_Not(m_Value(inner))))
        negated = !negated;
      else if (!match(left, m_Freeze(m_Value(inner))))
        break;
    }
    if (const auto *compare = dyn_cast<CmpInst>(left)) {
      predicate = compare->getPredicate();
      left = compare->getOperand(0);
      right = compare->getOperand(1);
    }
  }

  Value *left;
  Value *right = nullptr;
  CmpInst::Predicate predicate = CmpInst::BAD_ICMP_PREDICATE;
  bool negated = false;
};

std::optional<bool> flipped(std::optional<bool> answer, bool flip) {
  return answer ? std::optional(*answer != flip) : std::nullopt;
}

std::optional<bool> answerAlone(const Question &question, const DataLayout &layout) {
  const auto *known = dyn_cast_or_null<ConstantInt>(
      question.right ? simplifyCmpInst(question.predicate, question.left, question.right, layout)
                     : question.left);
  return known ? std::optional(known->isOne() != question.negated) : std::nullopt;
}

std::optional<bool> answerByBranch(const Question &question, const BranchInst &branch, bool taken) {
  const Question fact(branch.getCondition());
  if (fact.left == question.left && fact.right == question.right) {
    const bool same = fact.negated == question.negated;
    if (fact.predicate == question.predicate)
      return taken == same;
    if (fact.predicate == CmpInst::getInversePredicate(question.predicate))
      return taken != same;
  }
  const DataLayout &layout = branch.getDataLayout();
  if (!question.right)
    return flipped(isImpliedCondition(branch.getCondition(), question.left, layout, taken),
                   question.negated);
  if (!CmpInst::isIntPredicate(question.predicate))
    return std::nullopt;
  return flipped(isImpliedCondition(branch.getCondition(), question.predicate, question.left,
                                    question.right, layout, taken),
                 question.negated);
}

std::optional<bool> answerBySwitch(Question question, SwitchInst &choice, unsigned successor) {
  auto *constant = dyn_cast_or_null<ConstantInt>(question.right);
  if (!constant || question.left != choice.getCondition())
    return std::nullopt;
  if (successor != 0) {
    question.left = SwitchInst::CaseIt::fromSuccessorIndex(&choice, successor)->getCaseValue();
    return answerAlone(question, choice.getDataLayout());
  }
  if (!ICmpInst::isEquality(question.predicate) ||
      choice.findCaseValue(constant) == choice.case_default())
    return std::nullopt;
  return (question.predicate == CmpInst::ICMP_NE) != question.negated;
}

std::optional<bool> answerByWay(const Question &question, Way way) {
  Instruction *terminator = way.from->getTerminator();
  if (auto *choice = dyn_cast<SwitchInst>(terminator))
    return answerBySwitch(question, *choice, way.successor);
  const auto *branch = dyn_cast<BranchInst>(terminator);
  return branch && branch->isConditional() ? answerByBranch(question, *branch, way.successor == 0)
                                           : std::nullopt;
}

// Phi-translates `value` from the target of `way` to its source. Returns false if that fails.
bool moveBack(Value *&value, Way way) {
  const auto *instruction = dyn_cast_or_null<Instruction>(value);
  if (!instruction ||
      instruction->getParent() != way.from->getTerminator()->getSuccessor(way.successor))
    return true;
  const auto *phi = dyn_cast<PHINode>(instruction);
  value = phi ? phi->getIncomingValueForBlock(way.from) : nullptr;
  return phi && !isa<UndefValue>(value);
}

std::optional<bool> answerByDominators(const Question &question, BasicBlock *block,
                                       const DominatorTree &tree) {
  const DomTreeNode *node = tree.getNode(block);
  for (unsigned i = 0; i < MaxDominators && node && node->getIDom(); i++) {
    BasicBlock *below = node->getBlock();
    node = node->getIDom();
    const auto *branch = dyn_cast<BranchInst>(node->getBlock()->getTerminator());
    if (branch && branch->isConditional() && is_contained(branch->successors(), below) &&
        tree.dominates(BasicBlockEdge(node->getBlock(), below), below))
      if (const std::optional<bool> answer =
              answerByBranch(question, *branch, branch->getSuccessor(0) == below))
        return answer;
  }
  return std::nullopt;
}

// Walks the CFG backwards until it reaches edges on which the condition's value is known.
struct Inquiry {
  bool ask(Question question, Way way) {
    if (++asked > ImpliedConditions::MaxWays || !moveBack(question.left, way) ||
        !moveBack(question.right, way))
      return false;
    if (!question.right) {
      const bool negated = question.negated;
      question = Question(question.left);
      question.negated ^= negated;
    }
    std::optional<bool> answer = answerAlone(question, way.from->getDataLayout());
    if (!answer)
      answer = answerByWay(question, way);
    if (!answer)
      answer = answerByDominators(question, way.from, tree);
    if (answer)
      answers.push_back({way, *answer});
    return answer || (way.from->getSingleSuccessor() && askAll(question, waysThrough(way.from)));
  }

  bool askAll(const Question &question, ArrayRef<Way> ways) {
    return !ways.empty() && all_of(ways, [&](Way way) { return ask(question, way); });
  }

  const DominatorTree &tree;
  ImpliedConditions::WaysThrough waysThrough;
  SmallVector<Answer> answers{};
  unsigned asked = 0;
};

} // namespace

SmallVector<Answer> ImpliedConditions::onLeaving(Value *condition, BasicBlock *block) const {
  if (!isa<BranchInst, SwitchInst>(block->getTerminator()) || succ_size(block) > MaxWays)
    return {};
  const Question question(condition);
  SmallVector<Answer> answers;
  for (unsigned i = 0; i < succ_size(block); i++) {
    const std::optional<bool> answer = answerByWay(question, {block, i});
    if (!answer)
      return onLoopExit(condition, block);
    answers.push_back({{block, i}, *answer});
  }
  return answers;
}

SmallVector<Answer> ImpliedConditions::onEntering(Value *condition, ArrayRef<Way> ways,
                                                  WaysThrough waysThrough) const {
  Inquiry inquiry{analyses.getResult<DominatorTreeAnalysis>(function), waysThrough};
  return inquiry.askAll(Question(condition), ways) ? inquiry.answers : SmallVector<Answer>();
}

std::optional<ImpliedConditions::Change>
ImpliedConditions::firstChange(Value *condition, const BasicBlock *block) const {
  const Loop *loop = analyses.getResult<LoopAnalysis>(function).getLoopFor(block);
  const auto *compare = dyn_cast<ICmpInst>(condition);
  if (!loop || !compare)
    return std::nullopt;
  ScalarEvolution &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  if (none_of(compare->operands(),
              [&](Value *side) { return isa<SCEVAddRecExpr>(evolution.getSCEV(side)); }))
    return std::nullopt;
  for (const bool outcome : {false, true}) {
    const SCEV *trips =
        evolution.computeExitLimitFromCond(loop, condition, outcome, /*ControlsOnlyExit=*/false)
            .ExactNotTaken;
    if (!isa<SCEVCouldNotCompute>(trips) && !trips->isZero())
      return Change{outcome, trips};
  }
  return std::nullopt;
}

// An equality holds once. An inequality changes once and stays changed. Its new outcome is rare if
// the change comes after a variable number of trips, like `i >= n - 1`, but not for `i > 0`.
std::optional<bool> ImpliedConditions::rareOutcome(Value *condition,
                                                   const BasicBlock *block) const {
  const std::optional<Change> change = firstChange(condition, block);
  if (!change)
    return std::nullopt;
  if (const auto *compare = cast<ICmpInst>(condition); compare->isEquality())
    return compare->getPredicate() == CmpInst::ICMP_EQ;
  return isa<SCEVConstant>(change->tripsBefore) ? std::nullopt : std::optional(change->outcome);
}

// LLVM rewrites a loop's exit test in terms of the trip count, while the probe keeps the test as it
// was written. The two are equivalent if both first change in the same iteration.
SmallVector<Answer> ImpliedConditions::onLoopExit(Value *condition, BasicBlock *block) const {
  const Loop *loop = analyses.getResult<LoopAnalysis>(function).getLoopFor(block);
  const auto *branch = dyn_cast<BranchInst>(block->getTerminator());
  const std::optional<Change> change =
      loop && branch && loop->isLoopExiting(block) ? firstChange(condition, block) : std::nullopt;
  if (!change)
    return {};
  ScalarEvolution &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  const SCEV *beforeExit = evolution.getExitCount(loop, block);
  if (isa<SCEVCouldNotCompute>(beforeExit))
    return {};
  Type *type = evolution.getWiderType(beforeExit->getType(), change->tripsBefore->getType());
  const auto guarded = [&](const SCEV *trips) {
    return evolution.applyLoopGuards(evolution.getNoopOrZeroExtend(trips, type), loop);
  };
  if (guarded(beforeExit) != guarded(change->tripsBefore))
    return {};
  const unsigned exit = loop->contains(branch->getSuccessor(0));
  return {{{block, exit}, change->outcome}, {{block, 1 - exit}, !change->outcome}};
}

} // namespace instr
