/* Chooses the file in which a link saves its remarks. */
#ifndef INSTR_DRIVER_CC_REMARKS_H
#define INSTR_DRIVER_CC_REMARKS_H

#include "driver/cc_arguments.h"

/* Returns NULL if the line does not ask for remark files. The caller frees the result. */
char *link_remark_file(const compiler_arguments *line);

#endif
