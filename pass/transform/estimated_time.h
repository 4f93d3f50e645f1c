// A rough model of the time that code took in training.
#ifndef INSTR_TRANSFORM_ESTIMATED_TIME_H
#define INSTR_TRANSFORM_ESTIMATED_TIME_H

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>

namespace instr {

using CostKind = llvm::TargetTransformInfo::TargetCostKind;
using CostModel = llvm::function_ref<double(const llvm::Instruction &, CostKind)>;

double asShare(llvm::BranchProbability probability);

// In reverse postorder, so each comes after those that dominate it.
llvm::SmallVector<llvm::BasicBlock *> hotBlocksInOrder(llvm::Function &function,
                                                       llvm::FunctionAnalysisManager &analyses,
                                                       uint64_t hotCount);

// LLVM's own cost, or 0 if it has none.
double targetCost(const llvm::Instruction &instruction, const llvm::TargetTransformInfo &target,
                  CostKind kind);

// What the block's branch is likely to lose by mispredictions, on average.
double mispredictionCost(const llvm::BasicBlock &block, const llvm::BlockFrequencyInfo &counts);

// The time of all the block's executions, in simple instructions. Latencies count only if the block
// is a whole loop.
double estimatedTime(const llvm::BasicBlock &block, const llvm::BlockFrequencyInfo &counts,
                     CostModel cost);

// The time that one more instruction in the program must save. It is infinite without feedback.
double priceOfInstruction(const llvm::Module &module);

bool usesVectors(const llvm::Loop &loop);

} // namespace instr
#endif
