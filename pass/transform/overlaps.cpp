#include "transform/overlaps.h"

#include "annotate/weights.h"
#include "support/fp_exceptions.h"
#include "support/remark.h"
#include "support/sanitizers.h"
#include "transform/estimated_time.h"
#include "transform/stretches.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Vectorize/SLPVectorizer.h>

using namespace llvm;

namespace instr {
namespace {

constexpr double PairTestCost = 4;
// The copy, with its test, must take at most this share of the original's time.
constexpr double MaxCopyTime = 0.8;
constexpr double DisjointOdds = 0.9;

// A stretch and its copy, each in a basic block of its own, and the branch that chooses.
struct Fork {
  BranchInst *branch;
  double count;
  size_t pairs;

  BasicBlock *copy() const { return branch->getSuccessor(0); }
  BasicBlock *original() const { return branch->getSuccessor(1); }
};

Value *computeEarly(Value *value, const BasicBlock &block, IRBuilder<> &builder) {
  auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || instruction->getParent() != &block)
    return value;
  Instruction *early = instruction->clone();
  for (Use &operand : early->operands())
    operand.set(computeEarly(operand, block, builder));
  return builder.Insert(early);
}

// Every access of a stretch runs, so no address is poison. The arithmetic wraps as addresses do.
Value *areDisjoint(const Stretch &stretch, IRBuilder<> &builder) {
  Type *word = builder.getIntPtrTy(stretch.first->getDataLayout());
  const auto number = [&](int64_t value) { return ConstantInt::getSigned(word, value); };
  SmallVector<Value *> origins;
  for (const AccessedArray &array : stretch.arrays)
    origins.push_back(builder.CreatePtrToInt(
        computeEarly(array.origin(), *stretch.first->getParent(), builder), word));
  Value *all = builder.getTrue();
  for (const auto &[i, j] : stretch.pairs) {
    const AccessedArray &a = stretch.arrays[i];
    const AccessedArray &b = stretch.arrays[j];
    // This is 0 if a's last byte is b's first, and grows as a moves up through b.
    Value *position =
        builder.CreateAdd(builder.CreateSub(origins[i], origins[j]), number(a.end - 1 - b.start));
    all = builder.CreateAnd(
        builder.CreateICmpUGE(position, number(a.end - a.start + b.end - b.start - 1)), all);
  }
  return all;
}

// Tells LLVM, in the copy, what the test has shown.
void markDisjoint(const Stretch &stretch, ValueToValueMapTy &copies, BasicBlock &copy) {
  MDBuilder metadata(copy.getContext());
  MDNode *domain = metadata.createAnonymousAliasScopeDomain();
  const auto attach = [&](const AccessedArray &array, unsigned kind, MDNode *scopes) {
    for (Instruction *access : array.accesses) {
      auto *copied = cast<Instruction>(copies[access]);
      copied->setMetadata(kind, MDNode::concatenate(copied->getMetadata(kind), scopes));
    }
  };
  IRBuilder<> builder(&copy, copy.begin());
  for (const auto &[i, array] : enumerate(stretch.arrays)) {
    MDNode *scope = nullptr;
    for (const auto &[first, second] : stretch.pairs) {
      if (first != i)
        continue;
      if (!scope) {
        scope = MDNode::get(copy.getContext(), metadata.createAnonymousAliasScope(domain));
        builder.CreateNoAliasScopeDeclaration(scope);
        attach(array, LLVMContext::MD_alias_scope, scope);
      }
      attach(stretch.arrays[second], LLVMContext::MD_noalias, scope);
    }
  }
}

Fork addFork(const Stretch &stretch) {
  BasicBlock *head = stretch.first->getParent();
  BasicBlock *original = head->splitBasicBlock(stretch.first);
  BasicBlock *tail = original->splitBasicBlock(stretch.last->getNextNode());
  ValueToValueMapTy copies;
  BasicBlock *copy = CloneBasicBlock(original, copies, "", original->getParent());
  copy->moveBefore(original);
  remapInstructionsInBlocks(copy, copies);
  markDisjoint(stretch, copies, *copy);
  for (Instruction &instruction : *original) {
    if (!instruction.isUsedOutsideOfBlock(original))
      continue;
    PHINode *either = PHINode::Create(instruction.getType(), 2, "", tail->begin());
    instruction.replaceUsesOutsideBlock(either, original);
    either->addIncoming(&instruction, original);
    either->addIncoming(copies[&instruction], copy);
  }
  Instruction *jump = head->getTerminator();
  IRBuilder<> builder(jump);
  BranchInst *branch = builder.CreateCondBr(areDisjoint(stretch, builder), copy, original);
  setShares(*branch, {DisjointOdds, 1 - DisjointOdds});
  branch->setDebugLoc(find_if(*original, IsaPred<StoreInst>)->getDebugLoc());
  jump->eraseFromParent();
  return {branch, stretch.count, stretch.pairs.size()};
}

double workOf(const BasicBlock &block, const TargetTransformInfo &target) {
  double time = 0;
  for (const Instruction &each : block)
    time += targetCost(each, target, TargetTransformInfo::TCK_RecipThroughput);
  return time;
}

void withdraw(const Fork &fork) {
  BasicBlock *copy = fork.copy();
  BasicBlock *original = fork.original();
  BasicBlock *tail = original->getSingleSuccessor();
  Value *test = fork.branch->getCondition();
  ReplaceInstWithInst(fork.branch, BranchInst::Create(original));
  RecursivelyDeleteTriviallyDeadInstructions(test);
  DeleteDeadBlock(copy);
  MergeBlockIntoPredecessor(tail);
  MergeBlockIntoPredecessor(original);
}

SmallVector<Fork> addVectorisedCopies(Function &function, FunctionAnalysisManager &analyses,
                                      double instructionPrice) {
  SmallVector<Fork> forks;
  for (const Stretch &stretch : findStretches(function, analyses, instructionPrice))
    forks.push_back(addFork(stretch));
  if (forks.empty())
    return forks;
  analyses.invalidate(function, PreservedAnalyses::none());
  FunctionPassManager passes;
  passes.addPass(EarlyCSEPass(/*UseMemorySSA=*/true));
  passes.addPass(SLPVectorizerPass());
  passes.run(function, analyses);
  return forks;
}

} // namespace

void vectoriseUnlessOverlapping(Function &function, FunctionAnalysisManager &analyses,
                                double instructionPrice, bool report) {
  if (checksAccesses(function))
    return;
  const SmallVector<Fork> forks = addVectorisedCopies(function, analyses, instructionPrice);
  if (forks.empty())
    return;
  const auto &target = analyses.getResult<TargetIRAnalysis>(function);
  for (const Fork &fork : forks) {
    const double before = workOf(*fork.original(), target);
    const double after =
        workOf(*fork.copy(), target) + PairTestCost * static_cast<double>(fork.pairs);
    if (after > before * MaxCopyTime || computesMoreReals(*fork.copy(), *fork.original()) ||
        (before - after) * fork.count <=
            instructionPrice * static_cast<double>(fork.copy()->size()))
      withdraw(fork);
    else if (report)
      remark(*fork.branch, "overlaps",
             "vectorised where its arrays do not overlap, estimated at {0:P0} of the work",
             after / before);
  }
  analyses.invalidate(function, PreservedAnalyses::none());
  FunctionPassManager cleanUp;
  cleanUp.addPass(InstCombinePass(InstCombineOptions().setVerifyFixpoint(false)));
  cleanUp.run(function, analyses);
}

} // namespace instr
