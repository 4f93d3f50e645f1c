// Finds conditions whose outcome follows from the edges taken, and so need no counter of their own.
#ifndef INSTR_IMPLIED_H
#define INSTR_IMPLIED_H

#include <llvm/IR/PassManager.h>

namespace llvm {
class SCEV;
} // namespace llvm

namespace instr {

// The outgoing edge of `from` with this number.
struct Way {
  llvm::BasicBlock *from;
  unsigned successor;
};

struct Answer {
  Way way;
  bool outcome;
};

// The function's blocks must not change meanwhile.
class Implied {
public:
  // Gives the ways that together run as often as a block's end; none if there are no such.
  using WaysThrough = llvm::function_ref<llvm::ArrayRef<Way>(const llvm::BasicBlock *)>;

  // Keeps a block with many edges and many probes from taking quadratic time.
  static constexpr unsigned MaxWays = 64;

  Implied(llvm::Function &function, llvm::FunctionAnalysisManager &analyses)
      : function(function), analyses(analyses) {}

  // Each gives ways that together run as often as the block's end or start, with what the condition
  // is on each. They give none unless all are sure.
  llvm::SmallVector<Answer> onLeaving(llvm::Value *condition, llvm::BasicBlock *block) const;
  llvm::SmallVector<Answer> onEntering(llvm::Value *condition, llvm::ArrayRef<Way> ways,
                                       WaysThrough waysThrough) const;

  // The outcome that a test of an induction variable is likely to have once in its loop at most.
  std::optional<bool> rareOutcome(llvm::Value *condition, const llvm::BasicBlock *block) const;

private:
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
