#include "os/machine.h"

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#include <elf.h>

#ifdef __x86_64__
#include <asm/prctl.h>

#define THREAD_SEGMENT "%%fs"
#define RETURN_FROM_SIGNAL "movq $15, %rax; syscall"

long arch_system_call(long number, long a, long b, long c, long d, long e, long f) {
  register long r10 __asm__("r10") = d;
  register long r8 __asm__("r8") = e;
  register long r9 __asm__("r9") = f;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
}

bool arch_has_thread_pointer(void) {
  uintptr_t pointer = 0;
  return arch_system_call(SYS_arch_prctl, ARCH_GET_FS, (long)&pointer, 0, 0, 0, 0) != 0 ||
         pointer != 0;
}

void arch_set_thread_pointer(uintptr_t pointer) {
  arch_system_call(SYS_arch_prctl, ARCH_SET_FS, (long)pointer, 0, 0, 0, 0);
}

/* A stub has the form `[endbr64] [bnd] jmp *slot(%rip)`. */
uintptr_t arch_slot_of_stub(const char *code) {
  enum { JUMP_SIZE = 6 };
  code += code[0] == '\xf3' && code[1] == '\x0f' && code[2] == '\x1e' && code[3] == '\xfa' ? 4 : 0;
  code += code[0] == '\xf2';
  if (code[0] != '\xff' || code[1] != '\x25')
    return 0;
  int32_t distance = 0;
  bytes_copy(&distance, code + 2, sizeof distance);
  return (uintptr_t)(code + JUMP_SIZE) + (uintptr_t)distance;
}

bool arch_names_resolver(uint64_t relocation_info) {
  return ELF64_R_TYPE(relocation_info) == R_X86_64_IRELATIVE;
}
#else
#include <asm/ldt.h>

#define THREAD_SEGMENT "%%gs"
#define RETURN_FROM_SIGNAL "movl $173, %eax; int $0x80"

/* The sixth argument goes in ebp, which no constraint can name. */
long arch_system_call(long number, long a, long b, long c, long d, long e, long f) {
  const long rest[2] = {number, f};
  long result;
  __asm__ volatile("push %%ebp; mov 4(%%eax), %%ebp; mov (%%eax), %%eax; int $0x80; pop %%ebp"
                   : "=a"(result)
                   : "0"(rest), "b"(a), "c"(b), "d"(c), "S"(d), "D"(e)
                   : "memory");
  return result;
}

bool arch_has_thread_pointer(void) {
  uint16_t selector;
  __asm__ volatile("mov %%gs, %0" : "=r"(selector));
  return selector != 0;
}

void arch_set_thread_pointer(uintptr_t pointer) {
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
  if (arch_system_call(SYS_set_thread_area, (long)&segment, 0, 0, 0, 0, 0) != 0)
    return;
  entry = segment.entry_number;
  uint16_t selector = pointer ? (uint16_t)(entry << 3 | USER_PRIVILEGE) : 0;
  __asm__ volatile("mov %0, %%gs" : : "r"(selector) : "memory");
}

/* On i386 a resolver's result overwrites the only record of which resolver it was, so there is no
 * use in following a stub either. */
uintptr_t arch_slot_of_stub(const char *code) {
  (void)code;
  return 0;
}

bool arch_names_resolver(uint64_t relocation_info) {
  (void)relocation_info;
  return false;
}
#endif

bool arch_can_shuffle(void) {
  unsigned a = 0, b = 0, c = 0, d = 0;
  return __get_cpuid(1, &a, &b, &c, &d) && c & bit_SSSE3;
}

uintptr_t arch_thread_pointer(void) {
  uintptr_t pointer;
  __asm__ volatile("mov " THREAD_SEGMENT ":0, %0" : "=r"(pointer));
  return pointer;
}

/* Thread-local variables lie below the thread pointer, and libc's descriptor above. The
 * descriptor's first word must point to itself. */
uintptr_t arch_lay_out_thread(char *memory, size_t thread_local_size) {
  uintptr_t *descriptor = (uintptr_t *)(memory + thread_local_size);
  *descriptor = (uintptr_t)descriptor;
  return *descriptor;
}

uintptr_t arch_call_resolver(uintptr_t resolver) {
  return ((uintptr_t (*)(void))resolver)();
}

/* Calls rt_sigreturn. Unwinders recognise a signal frame by these very instructions, provided that
 * no unwind table covers the byte before them. */
__asm__(".pushsection .text\n"
        "nop\n"
        "return_from_signal: " RETURN_FROM_SIGNAL "\n"
        ".popsection");
void return_from_signal(void) __attribute__((visibility("hidden")));

void arch_set_restorer(struct kernel_sigaction *action) {
  enum { HAS_RESTORER = 0x04000000 };
  action->flags |= HAS_RESTORER;
  action->restorer = return_from_signal;
}
#endif
