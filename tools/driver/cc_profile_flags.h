/* Makes Clang's own PGO flags mean instr, for builds that already use them. */
#ifndef INSTR_DRIVER_CC_PROFILE_FLAGS_H
#define INSTR_DRIVER_CC_PROFILE_FLAGS_H

#include "support/process.h"

/* Replaces -fprofile-generate, -fprofile-use and their -instr- forms with the plugin's create= and
 * use=. It leaves a line alone if that has either of those, or needs Clang's own profiling. The
 * first word is ignored. */
void translate_profile_flags(word_list *words);

#endif
