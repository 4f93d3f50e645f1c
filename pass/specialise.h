// Cheaper code for the values that training saw, behind a test that keeps it right for all others.
#ifndef INSTR_SPECIALISE_H
#define INSTR_SPECIALISE_H

#include "sites.h"

namespace instr {

void specialiseSize(const ValueSite &site, const fb_record &record);
void specialiseDivisor(const ValueSite &site, const fb_record &record);
void specialiseComparison(llvm::CallInst &call, const fb_record &record);
void specialiseRemainder(llvm::Instruction &remainder, const fb_record &record);
void specialiseFactor(llvm::Use &operand, const fb_record &record);

// Whether an argument had one value so often that its function is worth a clone.
bool isDominated(const fb_record &record);

// The function must be free of markers, as it is cloned.
void specialiseArgument(llvm::Argument &argument, const fb_record &record);

} // namespace instr
#endif
