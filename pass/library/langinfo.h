/* What the fast paths use of <langinfo.h>. */
#ifndef INSTR_LIBRARY_LANGINFO_H
#define INSTR_LIBRARY_LANGINFO_H

enum { CODESET = 14, RADIXCHAR = 0x10000 };

const char *nl_langinfo(int item);

#endif
