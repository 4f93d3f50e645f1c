#include "transform/unpredictable.h"

#include "support/fp_exceptions.h"
#include "support/remark.h"
#include "support/target_features.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>

using namespace llvm;

namespace instr {
namespace {

constexpr StringLiteral HiddenMarkKind = "instr.unpredictable";

bool isOurMark(const MDNode *mark) {
  return mark && mark->getNumOperands() == 1;
}

// A call counts, because an LTO link may still inline it.
bool armsMayRaise(const BasicBlock &head, const PostDominatorTree &tree) {
  const DomTreeNode *node = tree.getNode(&head);
  df_iterator_default_set<const BasicBlock *> visited;
  if (node && node->getIDom())
    visited.insert(node->getIDom()->getBlock());
  for (const BasicBlock *block : depth_first_ext(&head, visited))
    if (block != &head && any_of(*block, [](const Instruction &each) {
          return mayRaiseFpException(each) || (isa<CallBase>(each) && !isa<IntrinsicInst>(each));
        }))
      return true;
  return false;
}

} // namespace

void markUnpredictable(Instruction &condition, double missRate) {
  LLVMContext &context = condition.getContext();
  MDNode *mark = MDNode::getDistinct(
      context, ConstantAsMetadata::get(ConstantFP::get(Type::getDoubleTy(context), missRate)));
  for (User *user : condition.users())
    if (isa<BranchInst, SwitchInst, SelectInst>(user) &&
        !unpredictableMark(*cast<Instruction>(user)))
      cast<Instruction>(user)->setMetadata(LLVMContext::MD_unpredictable, mark);
}

MDNode *unpredictableMark(const Instruction &instruction) {
  MDNode *mark = instruction.getMetadata(LLVMContext::MD_unpredictable);
  return mark ? mark : instruction.getMetadata(HiddenMarkKind);
}

void hideUnsafeMarks(Function &function) {
  std::optional<PostDominatorTree> tree;
  for (BasicBlock &block : function) {
    Instruction *branch = block.getTerminator();
    MDNode *mark = branch->getMetadata(LLVMContext::MD_unpredictable);
    if (!isOurMark(mark) || !armsMayRaise(block, tree ? *tree : tree.emplace(function)))
      continue;
    branch->setMetadata(HiddenMarkKind, mark);
    branch->setMetadata(LLVMContext::MD_unpredictable, nullptr);
  }
}

// In a vector, a comparison of floating-point values would signal on a quiet NaN.
void selectBeforeVectorising(Function &function, FunctionAnalysisManager &analyses) {
  const auto isMarked = [](const BasicBlock &block) {
    return isOurMark(block.getTerminator()->getMetadata(LLVMContext::MD_unpredictable));
  };
  if (none_of(function, isMarked) || any_of(instructions(function), IsaPred<FCmpInst>))
    return;
  FunctionPassManager passes;
  passes.addPass(SimplifyCFGPass(SimplifyCFGOptions().speculateUnpredictables(true)));
  passes.run(function, analyses);
}

// The back end keeps a marked select of integers or pointers. It may branch for other types.
void reportSelects(const Function &function) {
  if (!hasConditionalMoves(function))
    return;
  SmallPtrSet<const MDNode *, 8> reported;
  for (const Instruction &instruction : instructions(function))
    if (const MDNode *mark = instruction.getMetadata(LLVMContext::MD_unpredictable);
        isOurMark(mark) && isa<SelectInst>(instruction) && instruction.getType()->isIntOrPtrTy() &&
        !instruction.getType()->isIntegerTy(1) && reported.insert(mark).second)
      remark(instruction, "branchless", "a predictor missed {0:P0} of its outcomes",
             mdconst::extract<ConstantFP>(mark->getOperand(0))->getValue().convertToDouble());
}

} // namespace instr
