/* System calls that reach the kernel as they are, unless a known seccomp filter would refuse them.
 */
#ifndef INSTR_RUNTIME_OS_REAL_CALLS_H
#define INSTR_RUNTIME_OS_REAL_CALLS_H

#include "os/machine.h"
#include "os/seccomp.h"

/* NULL until the runtime starts. */
extern const struct seccomp_filters *known_filters;

/* Converts an address that comes from the kernel, an ELF file or a table's key. */
static inline void *pointer_to(uintptr_t address) {
  return (void *)address;
}

static inline bool sys_is_error(long result) {
  enum { MAX_ERRNO = 4095 };
  return result < 0 && result >= -MAX_ERRNO;
}

/* Fails with -EPERM, and makes no call, if a seccomp filter of the program's would refuse it. */
long sys_real_call(long number, long a, long b, long c, long d, long e, long f);
bool sys_filters_allow(long number, long a, long b, long c, long d, long e, long f);

/* Returns a call as a filter sees it. */
struct seccomp_data sys_describe_call(long number, long a, long b, long c, long d, long e, long f);

/* Takes the call's name and up to six arguments. */
#define SYS_REAL(...) SYS_PADDED(sys_real_call, __VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYS_PADDED(call, name, a, b, c, d, e, f, ...)                                              \
  call(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

#endif
