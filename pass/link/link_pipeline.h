// instr's passes in a link-time optimised link. They need no arguments and no feedback file, since
// the IR has the counts and says which transformations are pending.
#ifndef INSTR_LINK_LINK_PIPELINE_H
#define INSTR_LINK_LINK_PIPELINE_H

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace instr {

// For a linker that loads pass plugins, as lld does. This also defines the pipelines
// instr-whole-program<O2> and <O3>, which `instr cc` runs in place of LLVM's full LTO.
void addLinkPasses(llvm::PassBuilder &builder);

} // namespace instr
#endif
