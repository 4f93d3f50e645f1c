// When remarks carry their hotness, several of LLVM's loop passes work out the whole function's
// block frequencies afresh for every loop. That can make a large function compile four times as
// slowly.
#ifndef INSTR_SUPPORT_REMARK_HOTNESS_H
#define INSTR_SUPPORT_REMARK_HOTNESS_H

#include <llvm/Passes/PassBuilder.h>

namespace instr {

// Turns hotness off during loop passes, if the remark file leaves their remarks out anyway.
void spareLoopPassesHotness(llvm::PassBuilder &builder);

} // namespace instr
#endif
