/* For fast paths that rely on something which glibc may change in a later release. */
#ifndef INSTR_LIBRARY_GLIBC_RELEASE_H
#define INSTR_LIBRARY_GLIBC_RELEASE_H

#include "fast_path.h"

enum { LAST_KNOWN_RELEASE = 41 };

/* The number after "2." in glibc's version. The variable is 0 until the function has been called.
 */
extern unsigned glibc_release;
unsigned find_glibc_release(void);

INLINE void require_known_glibc(void) {
  unsigned release = __atomic_load_n(&glibc_release, __ATOMIC_RELAXED);
  if (__builtin_expect(!release, false))
    release = find_glibc_release();
  require(release <= LAST_KNOWN_RELEASE);
}

#endif
