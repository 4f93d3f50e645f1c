#include "os/machine.h"

#ifdef __aarch64__
#include <elf.h>
#include <pthread.h>
#include <sys/auxv.h>

size_t arch_page_size(void) {
  static _Atomic size_t known;
  if (!known)
    known = getauxval(AT_PAGESZ);
  return known;
}

long arch_system_call(long number, long a, long b, long c, long d, long e, long f) {
  register long x0 __asm__("x0") = a;
  register long x1 __asm__("x1") = b;
  register long x2 __asm__("x2") = c;
  register long x3 __asm__("x3") = d;
  register long x4 __asm__("x4") = e;
  register long x5 __asm__("x5") = f;
  register long x8 __asm__("x8") = number;
  __asm__ volatile("svc #0"
                   : "+r"(x0)
                   : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8)
                   : "memory");
  return x0;
}

/* Handlers return through the vDSO. */
void arch_set_restorer(struct kernel_sigaction *action) {
  (void)action;
}

/* ---- Bytes ----
 *
 * The accesses are volatile, so that the loops do not become calls of memcpy and memset. */

typedef uint64_t loose_word __attribute__((aligned(1), may_alias));

void bytes_copy(void *to, const void *from, size_t size) {
  size_t done = 0;
  for (; size - done >= sizeof(loose_word); done += sizeof(loose_word))
    *(volatile loose_word *)((char *)to + done) = *(const loose_word *)((const char *)from + done);
  for (; done < size; done++)
    ((volatile char *)to)[done] = ((const char *)from)[done];
}

void bytes_clear(void *bytes, size_t size) {
  for (size_t done = 0; done < size; done++)
    ((volatile char *)bytes)[done] = 0;
}

/* ---- Threads ---- */

uintptr_t arch_thread_pointer(void) {
  uintptr_t pointer;
  __asm__ volatile("mrs %0, tpidr_el0" : "=r"(pointer));
  return pointer;
}

bool arch_has_thread_pointer(void) {
  return arch_thread_pointer() != 0;
}

void arch_set_thread_pointer(uintptr_t pointer) {
  __asm__ volatile("msr tpidr_el0, %0" : : "r"(pointer) : "memory");
}

/* Above the thread pointer come two words of libc's, and then the thread-local variables. */
uintptr_t arch_lay_out_thread(char *memory, size_t thread_local_size) {
  (void)thread_local_size;
  return (uintptr_t)memory + PAGE - 2 * sizeof(uintptr_t);
}

/* The descriptor ends at the thread pointer, and its size depends on glibc's release. */
intptr_t arch_descriptor_offset(void) {
  return (intptr_t)((uintptr_t)pthread_self() - arch_thread_pointer());
}

/* ---- Indirect functions ---- */

/* A stub starts with `[bti c]; adrp x16, page; ldr x17, [x16, offset]`. */
uintptr_t arch_slot_of_stub(const char *code) {
  const uint32_t bti = 0xd503245f;
  const uint32_t adrp = 0x90000010, adrp_mask = 0x9f00001f;
  const uint32_t ldr = 0xf9400211, ldr_mask = 0xffc003ff;
  if ((uintptr_t)code % sizeof(uint32_t))
    return 0;
  const uint32_t *words = (const uint32_t *)code;
  words += words[0] == bti;
  if ((words[0] & adrp_mask) != adrp || (words[1] & ldr_mask) != ldr)
    return 0;
  /* The distance in pages has 21 bits and a sign. Its lowest two are stored apart. */
  uintptr_t pages = (words[0] >> 5 & 0x7ffff) << 2 | (words[0] >> 29 & 3);
  pages -= (pages & 1 << 20) << 1;
  return ((uintptr_t)words / SMALLEST_PAGE + pages) * SMALLEST_PAGE +
         (words[1] >> 10 & 0xfff) * sizeof(uintptr_t);
}

bool arch_names_resolver(uint64_t relocation_info) {
  return ELF64_R_TYPE(relocation_info) == R_AARCH64_IRELATIVE;
}

uintptr_t arch_call_resolver(uintptr_t resolver) {
  return ((uintptr_t (*)(uint64_t, const void *))resolver)(getauxval(AT_HWCAP), NULL);
}
#endif
