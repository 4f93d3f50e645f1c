// The program defines functions of libc. The runtime must not call them, and the loader's calls,
// which may come before any constructor, must count. The program prints the number to expect.
// RUN: %{cc} -fPIC -shared %S/Inputs/library.c -o %t.so %{shared}
// RUN: %{cc} -fno-builtin %s -o %t %{shared}
// RUN: (%t %t.so && %counts %t.fb) | FileCheck %s && rm -r %t.fb
// RUN: %{cc} -fno-builtin %s -o %t %{static}
// RUN: (%t %t.so && %counts %t.fb) | FileCheck %s
//
// These are all that the runtime takes from libc.
// RUN: llvm-nm --undefined-only --just-symbol-name %{static} | grep -v 'GLOBAL_OFFSET\|_instr_recording\|:$\|^$' \
// RUN:   | xargs | FileCheck %s --check-prefix=NEEDS --match-full-lines
// NEEDS: __clone __ehdr_start __errno_location {{(__tls_get_addr )?}}_dl_find_object atexit clone dl_iterate_phdr fstat64 getauxval pthread_atfork pthread_key_create pthread_key_delete pthread_self pthread_setspecific seccomp_export_bpf secure_getenv strerrordesc_np
//
// And it defines no name that a program might, except weakly. GNU ld lists the bounds of a section
// though they are hidden.
// RUN: llvm-nm --defined-only --dynamic --no-weak %libdir/libinstr.so \
// RUN:   | not grep -Ev ' (__instr_|__(value_|stride_)?profile_|instr_|GLIBC_|__st(art|op)_instr_)|:$|^$'
// RUN: llvm-nm --defined-only --extern-only --no-weak %{static} \
// RUN:   | not grep -Ev ' (__instr_|__(value_|stride_)?profile_|instr_)|:$|^$'
#include "Inputs/test.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

// CHECK: allocations=[[#ALLOCATIONS:]]
// CHECK-DAG: {{^}}malloc invoke=[[#ALLOCATIONS]]{{$}}
// CHECK-DAG: {{^}}library_private invoke=5{{$}}
static _Alignas(16) char heap[1 << 20];
static atomic_size_t used, allocations;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
NOINLINE void *malloc(size_t size) {
  allocations++;
  return heap + atomic_fetch_add(&used, (size + 15) / 16 * 16);
}

void *calloc(size_t count, size_t size) {
  return malloc(count * size + 1);
}

void *realloc(void *old, size_t size) {
  void *fresh = malloc(size);
  return old ? memmove(fresh, old, size) : fresh;
}

void free(void *pointer) {
  (void)pointer;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static void *call(void *function) {
  repeat((void (*)(void))function, 5);
  return NULL;
}

int main(int argc, char **argv) {
  EXPECT(argc == 2);
  void *library = dlopen(argv[1], RTLD_NOW);
  EXPECT(library);
  void *(*find)(void) = (void *(*)(void))dlsym(library, "private_function");
  join_thread(start_thread(call, find()));
  // The first use of stdout allocates its buffer.
  printf("allocations=");
  printf("%zu\n", allocations);
}
