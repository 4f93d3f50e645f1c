/* AArch64. Include this through os/machine.h, which explains it. */
#ifndef INSTR_RUNTIME_OS_AARCH64_INLINE_H
#define INSTR_RUNTIME_OS_AARCH64_INLINE_H

#include <stddef.h>
#include <stdint.h>

/* The kernel is built for pages of 4, 16 or 64 KiB. */
size_t arch_page_size(void) __attribute__((const));
#define PAGE arch_page_size()

enum { LARGEST_PAGE = 1 << 16, ARCH_LONGEST_STUB = 12, ARCH_DWARF_FP = 29, ARCH_DWARF_SP = 31 };

#define ARCH_AUDIT AUDIT_ARCH_AARCH64
/* This is FPSIMD_MAGIC of <asm/sigcontext.h>. */
#define ARCH_SIGNAL_FRAME_MARK UINT32_C(0x46508001)
/* The hint is `bti c`, which older assemblers do not know by name. */
#define ARCH_RETURN "hint #34; ret"

/* The saved frame pointer may be anywhere in a frame, and Clang's __builtin_dwarf_cfa gives that
 * place instead of the frame's end. */
#ifdef __clang__
#define ARCH_CALLERS_STACK() __builtin_sponentry()
#else
#define ARCH_CALLERS_STACK() __builtin_dwarf_cfa()
#endif

/* The hint is `xpaclri`, which does nothing on a processor that cannot sign pointers. */
static inline uintptr_t arch_plain_address(uintptr_t address) {
  register uintptr_t link __asm__("x30") = address;
  __asm__("hint #7" : "+r"(link));
  return link;
}

intptr_t arch_descriptor_offset(void);

static inline uint64_t arch_ticks(void) {
  uint64_t ticks;
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
}

/* If a signal handler has run since the exclusive load, the store fails and is tried again. */
static inline void count_add(uint64_t *word, uint64_t amount) {
  uint64_t sum;
  uint32_t has_failed;
  __asm__ volatile("1: ldxr %0, %2; add %0, %0, %3; stxr %w1, %0, %2; cbnz %w1, 1b"
                   : "=&r"(sum), "=&r"(has_failed), "+Q"(*word)
                   : "r"(amount));
}

void bytes_copy(void *to, const void *from, size_t size);
void bytes_clear(void *bytes, size_t size);

#endif
