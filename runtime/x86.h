/* All that is particular to x86-64 and i386. A port to another processor writes this header and
 * x86.c again. */
#ifndef INSTR_RUNTIME_X86_H
#define INSTR_RUNTIME_X86_H

#include <elf.h>
#include <linux/audit.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

#if !defined(__linux__) || !(defined(__x86_64__) || defined(__i386__))
#error "The runtime supports Linux on x86-64 and i386"
#endif

enum { PAGE = 4096 };

/* ---- System calls ----
 *
 * The runtime calls them by their i386 names, which say that they take 64-bit sizes and offsets or
 * 32-bit user ids. ARCH_WIDE passes a 64-bit argument. */

#ifdef __x86_64__
#define SYS_fcntl64 SYS_fcntl
#define SYS_fstatat64 SYS_newfstatat
#define SYS_fstatfs64 SYS_fstatfs
#define SYS_ftruncate64 SYS_ftruncate
#define SYS_geteuid32 SYS_geteuid
#define SYS_mmap2 SYS_mmap
#define ARCH_AUDIT AUDIT_ARCH_X86_64
#define ARCH_MAP_OFFSET(offset) (offset)
#define ARCH_STATFS_RESULT(result) (result)
#define ARCH_WIDE(value) (value)
#else
#define ARCH_AUDIT AUDIT_ARCH_I386
#define ARCH_MAP_OFFSET(offset) ((offset) / PAGE)
#define ARCH_STATFS_RESULT(result) sizeof *(result), (result)
#define ARCH_WIDE(value) (uint32_t)(value), (uint32_t)((value) >> 32)
#endif

long arch_system_call(long number, long a, long b, long c, long d, long e, long f);

/* The argument of rt_sigaction, whose layout differs from that of libc's struct sigaction. */
struct kernel_sigaction {
  uintptr_t handler;
  unsigned long flags;
  void (*restorer)(void);
  uint64_t mask;
};

/* Gives an action that takes SA_SIGINFO the code through which its handler returns. */
void arch_set_restorer(struct kernel_sigaction *action);

/* ---- Threads ---- */

/* The result differs between live threads, and stays the same across fork. */
uintptr_t arch_thread_pointer(void);

/* A static program has no thread pointer until libc has set one up. */
bool arch_has_thread_pointer(void);

/* Sets the calling thread's pointer, or clears it if `pointer` is 0. */
void arch_set_thread_pointer(uintptr_t pointer);

#endif
