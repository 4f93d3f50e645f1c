// A compiler assumes some things about a function that hold only while other files cannot see into
// it. LTO would carry those assumptions across files, and so change what a program does.
#ifndef INSTR_LINK_FILE_BOUNDARIES_H
#define INSTR_LINK_FILE_BOUNDARIES_H

#include <llvm/IR/Module.h>

namespace instr {

// Changes the module so that it behaves the same when LTO joins it with others.
void keepBehaviourUnderLto(llvm::Module &module);

} // namespace instr
#endif
