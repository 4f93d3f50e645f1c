// Describes the functions whose names contain a number that the compiler chose: lambdas, members of
// unnamed and local classes, templates instantiated on any of those, OpenMP regions, Clang's Blocks
// and static initialisers. An edit can give such a name to another function, so training stores
// keys that do not depend on the numbers, and match/renumber.h matches by them.
#ifndef INSTR_SITES_NUMBERED_H
#define INSTR_SITES_NUMBERED_H

#include "support/numbered_keys.h"
#include "support/source_sites.h"

namespace llvm {
class Module;
} // namespace llvm

namespace instr {

// The module must be as Clang emitted it, with its markers still in place.
NumberedFunctions findNumberedFunctions(const llvm::Module &module, const SourceSites &source);

} // namespace instr
#endif
