/* All that is particular to x86-64 and i386. A port to another processor writes this header and
 * x86.c again. */
#ifndef INSTR_RUNTIME_OS_X86_H
#define INSTR_RUNTIME_OS_X86_H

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
 * 32-bit user ids. ARCH_WIDE passes a 64-bit argument, and ARCH_JOIN_WIDE gets it back. */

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
#define ARCH_JOIN_WIDE(first, second) ((uint64_t)(first))
#else
#define ARCH_AUDIT AUDIT_ARCH_I386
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

/* Where the thread pointer goes in a thread's memory: thread-local variables lie below it, and
 * libc's descriptor of the thread above. The descriptor's first word must point to itself. */
static inline uintptr_t arch_lay_out_thread(char *memory, size_t thread_local_size) {
  uintptr_t *descriptor = (uintptr_t *)(memory + thread_local_size);
  *descriptor = (uintptr_t)descriptor;
  return *descriptor;
}

/* ---- Instructions ---- */

/* Adds to a counter without losing an addition that a signal handler makes: no handler can run
 * between the load and the store of one instruction. */
static inline void count_add(uint64_t *word, uint64_t amount) {
#ifdef __x86_64__
  __asm__ volatile("addq %1, %0" : "+m"(*word) : "er"(amount) : "cc");
#else
  __asm__ volatile("addl %2, (%1); adcl %3, 4(%1)"
                   : "+m"(*word)
                   : "r"(word), "ir"((uint32_t)amount), "ir"((uint32_t)(amount >> 32))
                   : "cc");
#endif
}

/* A loop in C could be compiled to a call of memcpy or memset, which may be the program's own. */
static inline void bytes_copy(void *to, const void *from, size_t size) {
  __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

static inline void bytes_clear(void *bytes, size_t size) {
  __asm__ volatile("rep stosb" : "+D"(bytes), "+c"(size) : "a"(0) : "memory");
}

/* Reads the processor's time-stamp counter. */
static inline uint64_t arch_ticks(void) {
  return __builtin_ia32_rdtsc();
}

/* Byte i of the result of ARCH_SHUFFLE is bytes[indices[i]], for vectors of 16 bytes. A function
 * that uses it is marked ARCH_USES_SHUFFLE, and may run only if arch_can_shuffle says so. */
#define ARCH_SHUFFLE(bytes, indices) __builtin_ia32_pshufb128(bytes, indices)
#define ARCH_USES_SHUFFLE __attribute__((target("ssse3")))
bool arch_can_shuffle(void);

/* The assembly code of a function that does nothing. */
#define ARCH_RETURN "ret"

/* ---- Stack frames ---- */

/* DWARF's numbers for the frame pointer and the stack pointer. */
enum { ARCH_DWARF_FP = sizeof(void *) == 8 ? 6 : 5, ARCH_DWARF_SP = sizeof(void *) == 8 ? 7 : 4 };

/* ---- Indirect functions ---- */

/* Returns the GOT slot that a PLT stub jumps through, or 0 if the code is not such a stub. */
enum { ARCH_LONGEST_STUB = 11 };
uintptr_t arch_slot_of_stub(const char *code);

/* Whether a relocation's addend is the address of an ifunc resolver. */
bool arch_names_resolver(uint64_t relocation_info);

#endif
