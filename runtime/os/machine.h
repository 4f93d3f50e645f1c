/* What the runtime needs from the processor. os/x86* and os/aarch64* supply it. */
#ifndef INSTR_RUNTIME_OS_MACHINE_H
#define INSTR_RUNTIME_OS_MACHINE_H

#include <linux/audit.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

/* Besides what is declared here, each of these headers defines:
 *
 *   PAGE                   the size of a page, which need not be a constant
 *   LARGEST_PAGE           the most that it can be
 *   ARCH_AUDIT             the number by which seccomp filters know the processor
 *   ARCH_SIGNAL_FRAME_MARK a 32-bit word among the registers that are saved for a signal handler
 *   ARCH_RETURN            the assembly code of a function that does nothing
 *   ARCH_DWARF_FP, _SP     DWARF's numbers for the frame pointer and the stack pointer
 *   ARCH_CALLERS_STACK()   the stack pointer of the current function's caller
 *   ARCH_LONGEST_STUB      the most bytes that arch_slot_of_stub reads
 *   arch_plain_address     takes the signature off a return address
 *   arch_descriptor_offset where glibc's descriptor of a thread is, from the thread pointer
 *   arch_ticks             reads the processor's clock
 *   count_add              adds to a counter without losing what a signal handler adds meanwhile
 *   bytes_copy, _clear     stand in for memcpy and memset, which may be the program's own */
#if defined(__linux__) && (defined(__x86_64__) || defined(__i386__))
#include "os/x86_inline.h"
#elif defined(__linux__) && defined(__AARCH64EL__) && defined(__LP64__)
#include "os/aarch64_inline.h"
#else
#error "The runtime supports Linux on x86-64, i386 and AArch64"
#endif

enum { SMALLEST_PAGE = 4096 };

/* ---- System calls ----
 *
 * The runtime calls them by their i386 names, which say that they take 64-bit sizes and offsets or
 * 32-bit user ids. ARCH_WIDE passes a 64-bit argument, and ARCH_JOIN_WIDE gets it back. */

#ifndef __i386__
#define SYS_fcntl64 SYS_fcntl
#define SYS_fstatat64 SYS_newfstatat
#define SYS_fstatfs64 SYS_fstatfs
#define SYS_ftruncate64 SYS_ftruncate
#define SYS_geteuid32 SYS_geteuid
#define SYS_mmap2 SYS_mmap
#define ARCH_MAP_OFFSET(offset) (offset)
#define ARCH_STATFS_RESULT(result) (result)
#define ARCH_WIDE(value) (value)
#define ARCH_JOIN_WIDE(first, second) ((uint64_t)(first))
#else
#define ARCH_MAP_OFFSET(offset) ((offset) / PAGE)
#define ARCH_STATFS_RESULT(result) sizeof *(result), (result)
#define ARCH_WIDE(value) (uint32_t)(value), (uint32_t)((value) >> 32)
#define ARCH_JOIN_WIDE(first, second) ((uint32_t)(first) | (uint64_t)(second) << 32)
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

/* Returns a thread pointer for zeroed memory that has room for the thread-local variables, and a
 * page for libc's descriptor of the thread. */
uintptr_t arch_lay_out_thread(char *memory, size_t thread_local_size);

/* ---- Indirect functions ---- */

/* Returns the GOT slot that a PLT stub jumps through, or 0 if the code is not such a stub. */
uintptr_t arch_slot_of_stub(const char *code);

/* Whether a relocation's addend is the address of an ifunc resolver. */
bool arch_names_resolver(uint64_t relocation_info);

/* Calls a resolver as the loader does. */
uintptr_t arch_call_resolver(uintptr_t resolver);

#endif
