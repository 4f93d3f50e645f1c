#include "os/real_calls.h"

#include <errno.h>

const struct seccomp_filters *known_filters;

struct seccomp_data sys_describe_call(long number, long a, long b, long c, long d, long e, long f) {
  return (struct seccomp_data){(int)number,
                               ARCH_AUDIT,
                               (uintptr_t)arch_system_call,
                               {(unsigned long)a, (unsigned long)b, (unsigned long)c,
                                (unsigned long)d, (unsigned long)e, (unsigned long)f}};
}

bool sys_filters_allow(long number, long a, long b, long c, long d, long e, long f) {
  if (!known_filters || !known_filters->count)
    return true;
  struct seccomp_data call = sys_describe_call(number, a, b, c, d, e, f);
  return seccomp_allows(known_filters, &call);
}

long sys_real_call(long number, long a, long b, long c, long d, long e, long f) {
  if (!sys_filters_allow(number, a, b, c, d, e, f))
    return -EPERM;
  return arch_system_call(number, a, b, c, d, e, f);
}
