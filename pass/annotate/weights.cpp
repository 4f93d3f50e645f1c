#include "annotate/weights.h"

#include "support/remark.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/ProfDataUtils.h>

using namespace llvm;

namespace instr {
namespace {

bool isExpectation(const Value *value) {
  const auto *call = dyn_cast<IntrinsicInst>(value);
  return call && (call->getIntrinsicID() == Intrinsic::expect ||
                  call->getIntrinsicID() == Intrinsic::expect_with_probability);
}

// Whether this is a conversion, a negation or llvm.expect. Clang puts nothing else between a
// condition's value and the branch on it.
bool isStep(const Value *value) {
  const auto *instruction = dyn_cast<Instruction>(value);
  return isa<CastInst>(value) || isExpectation(value) ||
         (instruction && (isa<ICmpInst>(value) || instruction->getOpcode() == Instruction::Xor) &&
          isa<ConstantInt>(instruction->getOperand(1)));
}

// Removes __builtin_expect from a condition, or LLVM would overwrite the measured weights with it.
void dropExpectations(Use &condition) {
  for (Use *use = &condition; isStep(*use);) {
    auto *step = cast<Instruction>(*use);
    if (isExpectation(step))
      use->set(step->getOperand(0));
    else
      use = &step->getOperandUse(0);
  }
}

// LLVM cannot derive the frequency of a loop with several entries from branch weights alone, so
// each entry block is given its count.
void weighIrreducibleLoops(const FunctionSites &sites, const Match &match) {
  CycleInfo cycles;
  cycles.compute(sites.function);
  MDBuilder builder(sites.function.getContext());
  for (const auto &[site, count] : zip(sites.blocks, match.blocks)) {
    if (!site.block)
      continue;
    const Cycle *cycle = cycles.getCycle(site.block);
    if ((cycle && !cycle->isReducible() && cycle->isEntry(site.block)) ||
        site.block->hasAddressTaken())
      site.block->getTerminator()->setMetadata(LLVMContext::MD_irr_loop,
                                               builder.createIrrLoopHeaderWeight(count));
  }
}

// Clang emits a select for a `?:` of two constants.
void weighSelects(const FunctionSites &sites, const Match &match) {
  DenseMap<SiteId, const fb_record *> records;
  for (const auto &[site, record] : zip(sites.branches, match.branches))
    records[site.source] = record;
  for (const Marker &marker : sites.markers) {
    const SiteId root = sites.sourceOf(marker).root;
    const fb_record *record = root == NoSite ? nullptr : records.lookup(root);
    if (!record || sites.source()[root].left != marker.site)
      continue;
    for (User *user : marker.anchor->users())
      if (auto *select = dyn_cast<SelectInst>(user))
        setCounts(*select, {record->counts[FB_TAKEN], record->counts[FB_NOT_TAKEN]});
  }
}

// The phi that a block's branch depends on, if the block does nothing else.
PHINode *solePhi(BasicBlock &block) {
  auto *phi = dyn_cast<PHINode>(&block.front());
  if (!phi || !phi->getType()->isIntegerTy(1) || block.hasAddressTaken())
    return nullptr;
  for (Instruction &instruction : drop_end(block))
    if ((&instruction != phi && !isStep(&instruction)) || instruction.isUsedOutsideOfBlock(&block))
      return nullptr;
  return phi;
}

Constant *evaluate(Value *value, const PHINode *phi, Constant *known) {
  if (value == phi)
    return known;
  if (!isStep(value) || isExpectation(value))
    return nullptr;
  auto *step = cast<Instruction>(value);
  SmallVector<Constant *, 2> operands{evaluate(step->getOperand(0), phi, known)};
  if (step->getNumOperands() == 2)
    operands.push_back(cast<Constant>(step->getOperand(1)));
  return operands[0] ? ConstantFoldInstOperands(step, operands, step->getDataLayout()) : nullptr;
}

void threadInto(const FunctionSites &sites, Match &match, uint32_t number) {
  BasicBlock &block = *sites.blocks[number].block;
  auto *branch = dyn_cast<BranchInst>(block.getTerminator());
  PHINode *phi = branch && match.edges[number].size() == 2 ? solePhi(block) : nullptr;
  // The test of a `do` loop is the loop's latch, and threading through it would add a second latch.
  if (!phi || branch->hasMetadata(LLVMContext::MD_loop))
    return;
  SmallVector<uint64_t, 2> counts = match.edges[number];
  for (BasicBlock *from : SmallVector<BasicBlock *>(phi->blocks())) {
    auto *known = dyn_cast<ConstantInt>(phi->getIncomingValueForBlock(from));
    const Constant *outcome = known ? evaluate(branch->getCondition(), phi, known) : nullptr;
    auto *jump = dyn_cast<BranchInst>(from->getTerminator());
    const ArrayRef<uint64_t> theirs = match.edges[sites.blockNumbers.at(from)];
    if (!outcome || !jump || theirs.size() != 2 || phi->getNumIncomingValues() == 1 ||
        jump->getSuccessor(0) == jump->getSuccessor(1))
      continue;
    const unsigned way = outcome->isNullValue();
    if (isa<PHINode>(branch->getSuccessor(way)->front()))
      continue;
    const unsigned edge = jump->getSuccessor(1) == &block;
    counts[way] -= std::min(counts[way], theirs[edge]);
    phi->removeIncomingValue(from, /*DeletePHIIfEmpty=*/false);
    jump->setSuccessor(edge, branch->getSuccessor(way));
  }
  if (counts != match.edges[number])
    setCounts(*branch, match.edges[number] = counts);
}

} // namespace

void threadKnownOutcomes(const FunctionSites &sites, Match &match) {
  for (const auto &[number, site] : enumerate(sites.blocks))
    if (site.block)
      threadInto(sites, match, number);
}

void setCounts(Instruction &instruction, ArrayRef<uint64_t> counts) {
  const uint64_t most = *max_element(counts);
  if (most == 0)
    return;
  // Weights have 32 bits, and later passes add them up, so they are scaled to half of that range.
  const uint64_t scale = most / (UINT32_MAX / 2) + 1;
  SmallVector<uint32_t, 2> weights;
  for (const uint64_t count : counts)
    weights.push_back(divideCeil(count, scale));
  setBranchWeights(instruction, weights, /*IsExpected=*/false);
}

void setShares(Instruction &instruction, ArrayRef<double> shares) {
  constexpr double Scale = 1 << 20;
  setCounts(instruction, to_vector(map_range(shares, [](double each) {
              return static_cast<uint64_t>(std::max(each, 0.0) * Scale) + 1;
            })));
}

std::optional<double> rarerShareOf(const Instruction &instruction) {
  uint64_t whenTrue = 0;
  uint64_t whenFalse = 0;
  if (!isa<BranchInst, SelectInst>(instruction) ||
      !extractBranchWeights(instruction, whenTrue, whenFalse))
    return std::nullopt;
  return share(std::min(whenTrue, whenFalse), whenTrue + whenFalse);
}

void setWeights(const FunctionSites &sites, const Match &match) {
  for (const auto &[site, edges] : zip(sites.blocks, match.edges)) {
    if (!site.block || edges.size() < 2 || *max_element(edges) == 0)
      continue;
    Instruction *terminator = site.block->getTerminator();
    setCounts(*terminator, edges);
    if (isa<BranchInst, SwitchInst>(terminator))
      dropExpectations(terminator->getOperandUse(0));
  }
  weighSelects(sites, match);
  weighIrreducibleLoops(sites, match);
}

} // namespace instr
