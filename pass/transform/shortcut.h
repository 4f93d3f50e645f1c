// Cheaper code for the values that training saw, behind a test that keeps it right for all others.
#ifndef INSTR_TRANSFORM_SHORTCUT_H
#define INSTR_TRANSFORM_SHORTCUT_H

#include <instr/feedback.h>
#include <llvm/IR/IRBuilder.h>

namespace instr {

// Takes a function's records of one kind, and returns them with null in place of all but the few
// hundred hottest. Each shortcut adds blocks, and LLVM takes quadratic time on thousands of them.
std::vector<const fb_record *> keepHottest(llvm::ArrayRef<const fb_record *> records);

// Replaces `original` by `test ? shortcut : original`. The test held in `hits` of `total` cases.
void addShortcut(llvm::Instruction &original, llvm::Value *test, uint64_t hits, uint64_t total,
                 llvm::function_ref<llvm::Value *(llvm::IRBuilder<> &)> shortcut);

// Adds a shortcut that is the same instruction with the entry's value for this operand.
void addConstantShortcut(llvm::Use &operand, const fb_entry &entry, uint64_t total);

// A recorded value as a constant of this type.
llvm::Constant *constantOf(llvm::Type *type, int64_t recorded);

// Compares bits, which tells 0.0 from -0.0 and raises no floating-point exception.
llvm::Value *isSame(llvm::IRBuilder<> &builder, llvm::Value *value, llvm::Constant *constant);

// How often a sampled yes-or-no fact was true.
uint64_t timesTrue(const fb_record &record);

} // namespace instr
#endif
