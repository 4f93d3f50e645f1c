// The code of one update of a counter, value table or sampler. It is the same whether it stands in
// the program's own function or in an outlined one, but for how it finds the thread's shard.
#ifndef INSTR_LOWER_UPDATES_H
#define INSTR_LOWER_UPDATES_H

#include "lower/count.h"

namespace instr {

// The unbiased addresses of a count's table and of that table's hints, or null if it has none.
struct Tables {
  llvm::Value *table = nullptr;
  llvm::Value *hints = nullptr;
};

Tables tablesOf(const Count &count, ModuleData &data);

// Whether the update calls the runtime now and then, and so takes blocks of its own.
inline bool hasSlowPath(const Count &count) {
  return count.kind >= Count::Value;
}

// The function that it calls then, to take a sample or a value that the inline test has missed.
llvm::StringRef slowPathOf(const Count &count, const Options &options);

class UpdateEmitter {
public:
  virtual ~UpdateEmitter() = default;

protected:
  // `optimised` says whether the back end will optimise the function.
  UpdateEmitter(llvm::Function &function, const Lowering &context, bool optimised)
      : context(context), image(context.image), machine(image.machine()),
        builder(function.getContext()), optimised(optimised) {}

  // These return addresses in the thread's shard: that of a count's counter, and the one that
  // corresponds to `unbiased`, plus `bytes` if that is not null.
  virtual llvm::Value *counterOf(const Count &count) = 0;
  virtual llvm::Value *locate(llvm::Value *unbiased, llvm::Value *bytes) = 0;

  // Emits a count of any kind but Indexed, Load and Store.
  void update(const Count &count, Tables tables);

  // Gives the thread a shard before `position`, unless it has one.
  void attach(llvm::Instruction *position);

  // Records the function's first run before `position`. The stamp is also 0 in a thread that has no
  // shard, so the same test gives it one. This leaves the builder just after the runtime's call.
  void stamp(llvm::Value *own, llvm::Value *unbiased, llvm::Instruction *position);

  const Lowering &context;
  RuntimeInterface &image;
  const Machine &machine;
  llvm::IRBuilder<> builder;

private:
  void continueIf(llvm::Value *condition, llvm::Instruction *position);
  void sample(const Count &count, llvm::Value *table);
  void lookUp(const Count &count, Tables tables);

  const bool optimised;
};

} // namespace instr
#endif
