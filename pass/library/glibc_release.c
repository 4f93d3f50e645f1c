#include "glibc_release.h"

const char *gnu_get_libc_version(void);

unsigned glibc_release;

OUT_OF_LINE unsigned find_glibc_release(void) {
  const char *version = gnu_get_libc_version();
  unsigned number = UINT32_MAX;
  if (version[0] == '2' && version[1] == '.')
    for (number = 0, version += 2; *version >= '0' && *version <= '9'; version++)
      number = number * 10 + *version - '0';
  __atomic_store_n(&glibc_release, number, __ATOMIC_RELAXED);
  return number;
}
