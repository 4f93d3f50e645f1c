// The `sizes` and `strings` transformations: shortcuts for calls of memcpy, strcmp and their kin.
#ifndef INSTR_TRANSFORM_LIBRARY_CALLS_H
#define INSTR_TRANSFORM_LIBRARY_CALLS_H

#include "sites/sites.h"

namespace instr {

// The standard fixes only the sign of a comparison's result. Its size differs between libraries,
// processors and even lengths, so a shortcut is right only where nothing can see the size.
bool usesOnlySign(const llvm::CallBase &call);

void specialiseSize(const ValueSite &site, const fb_record &record);

// `record` says how often the first bytes differed. If it is not yet plain that the caller uses
// only the sign of the result, the call is marked for specialiseMarkedComparisons.
void specialiseComparison(llvm::CallInst &call, const fb_record &record);

// Runs after inlining, which shows what becomes of a result that was returned.
void specialiseMarkedComparisons(llvm::Function &function);

} // namespace instr
#endif
