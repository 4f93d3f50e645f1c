/* The values in a file header by which Open64's version 2 files are recognised. */
#ifndef INSTR_ABI_OPEN64_IDENT_H
#define INSTR_ABI_OPEN64_IDENT_H

enum { FB_OPEN64_VERSION = 2 };

/* Files from Open64's code generator (CG) start with this. Its other files start with
 * INSTR_FILE_IDENT, as version 3 files do. */
#define FB_OPEN64_CG_IDENT "0123456789abcde"

#endif
