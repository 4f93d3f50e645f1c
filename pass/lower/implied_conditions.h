// Finds conditions whose outcome follows from the edges taken, and so need no counter of their own.
#ifndef INSTR_LOWER_IMPLIED_CONDITIONS_H
#define INSTR_LOWER_IMPLIED_CONDITIONS_H

#include <llvm/IR/BasicBlock.h>
#include <llvm/IR/PassManager.h>

namespace llvm {
class SCEV;
} // namespace llvm

namespace instr {

// A CFG edge. Unlike a pair of blocks, it tells apart the cases of a switch that share a target.
struct Way {
  llvm::BasicBlock *from;
  unsigned successor;
};

// The value that a condition has whenever an edge is taken.
struct Answer {
  Way way;
  bool outcome;
};

// The function's CFG must not change while this is in use.
class ImpliedConditions {
public:
  // Returns the edges whose counts add up to that of a block's terminator, or none if no edges do.
  using WaysThrough = llvm::function_ref<llvm::ArrayRef<Way>(const llvm::BasicBlock *)>;

  // Keeps a block with many edges and many probes from taking quadratic time.
  static constexpr unsigned MaxWays = 64;

  ImpliedConditions(llvm::Function &function, llvm::FunctionAnalysisManager &analyses)
      : function(function), analyses(analyses) {}

  // These return edges whose counts add up to that of the block's end or start, each with the value
  // that the condition has on it. They return nothing unless the value is known on every edge.
  llvm::SmallVector<Answer> onLeaving(llvm::Value *condition, llvm::BasicBlock *block) const;
  llvm::SmallVector<Answer> onEntering(llvm::Value *condition, llvm::ArrayRef<Way> ways,
                                       WaysThrough waysThrough) const;

  // For a test of an induction variable, the outcome that it is likely to have at most once each
  // time its loop runs.
  std::optional<bool> rareOutcome(llvm::Value *condition, const llvm::BasicBlock *block) const;

private:
  // A condition in a loop first has `outcome` after `tripsBefore` iterations.
  struct Change {
    bool outcome;
    const llvm::SCEV *tripsBefore;
  };

  std::optional<Change> firstChange(llvm::Value *condition, const llvm::BasicBlock *block) const;
  llvm::SmallVector<Answer> onLoopExit(llvm::Value *condition, llvm::BasicBlock *block) const;

  llvm::Function &function;
  llvm::FunctionAnalysisManager &analyses;
};

} // namespace instr
#endif
