// Chooses between a branch and a select by how well the condition predicts.
#ifndef INSTR_TRANSFORM_BRANCH_OR_SELECT_H
#define INSTR_TRANSFORM_BRANCH_OR_SELECT_H

#include "sites/sites.h"

namespace instr {

// Call this before optimisation. A condition that predicts badly is marked for if-conversion. One
// that predicts well keeps its branch if it is known to steer a chain of loads. Otherwise its miss
// rate is saved for restoreBranches, because inlining may yet reveal such a chain.
void chooseBranchOrSelect(const ConditionSite &site, const fb_record &record,
                          const Options &options);

// Whether it is a well-predicted select that would delay a chain of dependent loads.
bool shouldBeBranch(const llvm::Instruction &instruction);

// Call this after optimisation. It turns such selects in loops back into branches.
void restoreBranches(llvm::Function &function);

// Miss rates are saved in debug locations, which must therefore last until restoreBranches.
bool holdsMissRates(const llvm::Module &module);

} // namespace instr
#endif
