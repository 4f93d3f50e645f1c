// The program makes glibc's thread descriptor look unlike any that the runtime knows: pthread_self
// is not the thread pointer, and the word that the plugin takes for padding is in use.
// RUN: %{plain-cc} -rdynamic -I%S/../../feedback-format %s -o %t
// DEFINE: %{library} = %{cc} -fPIC -shared %S/Inputs/thread_local_library.c
//
// The runtime takes no key. Libraries beyond its pool share a word, and count exactly.
// RUN: %{library} -o %t.so %{shared}
// RUN: mkdir %t.many && for i in $(seq 100 169); do cp %t.so %t.many/$i.so; done
// RUN: %t %t.many/*.so 2>&1 | count 0
// RUN: %counts %t.fb 2>&1 | FileCheck %s --implicit-check-not=warning -D#LIBRARIES=70
// RUN: rm -r %t.fb
//
// The static runtime has no pool, so all threads use the same counters. The reader says so.
// RUN: %{library} -o %t.so %{static} && %t %t.so 2>&1 | count 0
// RUN: %counts %t.fb 2>&1 | FileCheck %s --check-prefixes=CHECK,SHARED -D#LIBRARIES=1
// SHARED: warning: {{.*}} some counts may be too low
// CHECK: step invoke=[[#mul(LIBRARIES,200)]]{{$}}
#include "Inputs/test.h"
#include "abi/counters_abi.h"

#include <dlfcn.h>

static long (*steps)(long);

pthread_t pthread_self(void) {
  return (pthread_t)__builtin_thread_pointer() + 1;
}

static void use_padding(void) {
  ((volatile intptr_t *)__builtin_thread_pointer())[INSTR_ZERO_WORD] = INTPTR_MAX;
}

static void *work(void *unused) {
  use_padding();
  EXPECT(steps(100) == 100);
  return unused;
}

int main(int argc, char **argv) {
  use_padding();
  for (int i = 1; i < argc; i++) {
    void *library = dlopen(argv[i], RTLD_NOW);
    EXPECT(library);
    steps = (long (*)(long))dlsym(library, "steps");
    work(NULL);
    join_thread(start_thread(work, NULL));
  }
  pthread_key_t first = 1;
  EXPECT(pthread_key_create(&first, NULL) == 0 && first == 0);
}
