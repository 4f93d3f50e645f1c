/* In a static program, ifunc resolvers run before libc has set a thread pointer, so an instrumented
 * one would fault when it reads its bias. These functions lend it a thread pointer that leads to
 * zeros. The program has only one thread at that time. */
#include "abi/counters_abi.h"
#include "os/sys.h"

#include <link.h>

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
  if (arch_has_thread_pointer())
    return;
  /* The extra page stands in for the thread's descriptor, which holds the stack canary. */
  size_t variables = (size_t)round_to_pages(thread_local_size());
  loan.size = variables + PAGE;
  loan.area = sys_map_zeros(NULL, loan.size);
  if (!loan.area)
    return;
  arch_set_thread_pointer(arch_lay_out_thread(loan.area, variables));
  loan.depth = 1;
}

EXPORT void __instr_resolver_leave(void) {
  if (!loan.depth)
    return;
  loan.depth--;
  if (loan.depth)
    return;
  arch_set_thread_pointer(0);
  sys_unmap(loan.area, loan.size);
}
