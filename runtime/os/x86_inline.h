/* x86-64 and i386. Include this through os/machine.h, which explains it. */
#ifndef INSTR_RUNTIME_OS_X86_INLINE_H
#define INSTR_RUNTIME_OS_X86_INLINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PAGE = 4096, LARGEST_PAGE = PAGE, ARCH_LONGEST_STUB = 11 };

#ifdef __x86_64__
#define ARCH_AUDIT AUDIT_ARCH_X86_64
enum { ARCH_DWARF_FP = 6, ARCH_DWARF_SP = 7 };
#else
#define ARCH_AUDIT AUDIT_ARCH_I386
enum { ARCH_DWARF_FP = 5, ARCH_DWARF_SP = 4 };
#endif

/* This is FP_XSTATE_MAGIC1 of <asm/sigcontext.h>. */
#define ARCH_SIGNAL_FRAME_MARK UINT32_C(0x46505853)
#define ARCH_RETURN "ret"
#define ARCH_CALLERS_STACK() ((uintptr_t *)__builtin_frame_address(0) + 2)

static inline uintptr_t arch_plain_address(uintptr_t address) {
  return address;
}

static inline intptr_t arch_descriptor_offset(void) {
  return 0;
}

/* No signal handler can run between the load and the store of one instruction. */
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

static inline void bytes_copy(void *to, const void *from, size_t size) {
  __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

static inline void bytes_clear(void *bytes, size_t size) {
  __asm__ volatile("rep stosb" : "+D"(bytes), "+c"(size) : "a"(0) : "memory");
}

static inline uint64_t arch_ticks(void) {
  return __builtin_ia32_rdtsc();
}

/* A function that shuffles the bytes of vectors is marked ARCH_USES_SHUFFLE, and may run only if
 * arch_can_shuffle says so. */
#define ARCH_USES_SHUFFLE __attribute__((target("ssse3")))
bool arch_can_shuffle(void);

#endif
