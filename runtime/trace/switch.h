/* Switches the trace on and off, for each function. All of this needs the runtime's lock. */
#ifndef INSTR_RUNTIME_TRACE_SWITCH_H
#define INSTR_RUNTIME_TRACE_SWITCH_H

#include "abi/trace_abi.h"

/* Notes which of a new module's functions the settings ask for. */
void trace_select_functions(const struct instr_site_module *module);
void trace_set_switches(const struct instr_site_module *module);

/* Stops the trace for good, and says why. -EOVERFLOW stands for the size limit. */
void trace_give_up(int error);

#endif
