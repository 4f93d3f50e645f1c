#ifndef INSTR_LOWER_FED_SLOTS_H
#define INSTR_LOWER_FED_SLOTS_H

#include "instrument/counter_expressions.h"

namespace instr {

// Takes out of a module table the slots that no body feeds, which are most of them, and the sums
// that then come to 0 or to a single term. The other slots are numbered in the order of their
// first feeds, so that the table compresses well. The records and feeds are changed in place.
void keepFedSlots(llvm::MutableArrayRef<fb_source_function> functions,
                  llvm::ArrayRef<fb_body> bodies, Compilation &compilation);

} // namespace instr
#endif
