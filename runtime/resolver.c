/* In a static program, ifunc resolvers run before libc has set a thread pointer, and reading the
 * bias would fault. They borrow one that leads to zeros. The program has one thread then. */
#include "layout.h"
#include "sys.h"

#include <link.h>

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

/* The linker's name for the header of the object that this is in: here, the static program. */
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

static size_t thread_local_size(void) {
  const ElfW(Phdr) *segments = pointer_to((uintptr_t)&__ehdr_start + __ehdr_start.e_phoff);
  for (size_t i = 0; i < __ehdr_start.e_phnum; i++)
    if (segments[i].p_type == PT_TLS)
      return segments[i].p_memsz + segments[i].p_align;
  return 0;
}

EXPORT void __instr_resolver_enter(void) {
  if (loan.depth) {
    loan.depth++;
    return;
  }
  if (has_thread_pointer())
    return;
  /* Thread-local variables lie below the pointer. It leads to itself, and to the stack canary. */
  size_t below = (size_t)round_to_pages(thread_local_size());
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
