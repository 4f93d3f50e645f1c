// The `arguments` transformation: a clone of a function for the usual value of one argument.
#ifndef INSTR_TRANSFORM_ARGUMENTS_H
#define INSTR_TRANSFORM_ARGUMENTS_H

#include "support/program_constants.h"

#include <instr/feedback.h>

namespace llvm {
class Argument;
} // namespace llvm

namespace instr {

// Whether the argument nearly always had one value, and that value is safe to build in.
bool hasUsualValue(const llvm::Argument &argument, const fb_record &record,
                   const ProgramConstants &constants);

// The function must be free of markers, since it is cloned.
void specialiseArgument(llvm::Argument &argument, const fb_record &record);

} // namespace instr
#endif
