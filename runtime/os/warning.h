/* Messages on stderr, written without stdio. */
#ifndef INSTR_RUNTIME_OS_WARNING_H
#define INSTR_RUNTIME_OS_WARNING_H

/* Writes "instr: " and the parts, up to a NULL, as one line. */
void print_warning(const char *const *parts);

/* Returns the text for a negated errno value. */
const char *describe_error(int error);

#endif
