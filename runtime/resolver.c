/* In a static program, ifunc resolvers run before libc has set a thread pointer, and reading the
 * bias would fault. They borrow one that leads to zeros. The program has one thread then. */
#include "layout.h"
#include "sys.h"

#ifdef __x86_64__
#include <asm/prctl.h>

static bool has_thread_pointer(void) {
  uintptr_t pointer = 0;
  return SYS(arch_prctl, ARCH_GET_FS, &pointer) != 0 || pointer != 0;
}

static void set_thread_pointer(uintptr_t pointer) {
  SYS(arch_prctl, ARCH_SET_FS, pointer);
}
#else
#include <asm/ldt.h>

static bool has_thread_pointer(void) {
  uint16_t selector;
  __asm__ volatile("mov %%gs, %0" : "=r"(selector));
  return selector != 0;
}

static void set_thread_pointer(uintptr_t pointer) {
  enum { ANY_ENTRY = -1, USER_PRIVILEGE = 3, ALL_PAGES = 0xfffff };
  static unsigned entry;
  struct user_desc segment = {.entry_number = entry, .read_exec_only = 1, .seg_not_present = 1};
  if (pointer)
    segment = (struct user_desc){.entry_number = (unsigned)ANY_ENTRY,
                                 .base_addr = pointer,
                                 .limit = ALL_PAGES,
                                 .seg_32bit = 1,
                                 .limit_in_pages = 1,
                                 .useable = 1};
  if (SYS(set_thread_area, &segment) != 0)
    return;
  entry = segment.entry_number;
  uint16_t selector = pointer ? (uint16_t)(entry << 3 | USER_PRIVILEGE) : 0;
  __asm__ volatile("mov %0, %%gs" : : "r"(selector) : "memory");
}
#endif

static struct {
  char *area;
  size_t size;
  unsigned depth;
} loan;

EXPORT void __instr_resolver_enter(intptr_t bias_offset) {
  if (loan.depth) {
    loan.depth++;
    return;
  }
  if (has_thread_pointer())
    return;
  /* Thread-local variables lie below the pointer. It leads to itself, and to the stack canary. */
  size_t below = (size_t)round_to_pages(bias_offset < 0 ? (uint64_t)-bias_offset : 0);
  loan.size = below + PAGE;
  loan.area = sys_map_zeros(NULL, loan.size);
  if (!loan.area)
    return;
  uintptr_t *self = (uintptr_t *)(loan.area + below);
  *self = (uintptr_t)self;
  set_thread_pointer(*self);
  loan.depth = 1;
}

EXPORT void __instr_resolver_leave(void) {
  if (!loan.depth)
    return;
  loan.depth--;
  if (loan.depth)
    return;
  set_thread_pointer(0);
  sys_unmap(loan.area, loan.size);
}
