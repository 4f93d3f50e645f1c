#ifndef INSTR_SUPPORT_EXPANDER_H
#define INSTR_SUPPORT_EXPANDER_H

#include <llvm/Config/llvm-config.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace instr {

// Makes instructions of scalar evolution's expressions.
inline llvm::SCEVExpander makeExpander(llvm::ScalarEvolution &evolution) {
#if LLVM_VERSION_MAJOR >= 22
  return llvm::SCEVExpander(evolution, "", /*PreserveLCSSA=*/false);
#else
  return llvm::SCEVExpander(evolution, evolution.getDataLayout(), "", /*PreserveLCSSA=*/false);
#endif
}

} // namespace instr
#endif
