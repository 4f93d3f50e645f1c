// Libraries with more thread-local variables than static TLS has room for can be opened, and count
// exactly in threads that began before them and that outlive them.
// DEFINE: %{library} = %{cc} -fPIC -shared %S/Inputs/thread_local_library.c
// DEFINE: %{check-exact} = %{check} --check-prefix=EXACT && rm -r %t.fb
// RUN: %{plain-cc} %s -o %t
// RUN: %{library} -o %t.so %{shared}
// RUN: %t reload %t.so 2>&1 | count 0 && %{check-exact}
// RUN: %{library} -fuse-ld=lld -flto=thin -o %t.static.so %{static}
// RUN: %t reload %t.static.so 2>&1 | count 0 && %{check-exact}
// RUN: %{library} -fplugin-arg-instr-probes=calls -o %t.calls.so %{shared}
// RUN: %t reload %t.calls.so 2>&1 | count 0 && %{check-exact}
// RUN: %if m32 %{ %{plain-cc} -m32 %s -o %t.32 && %{library} -o %t.32.so %{static32} %}
// RUN: %if m32 %{ %t.32 reload %t.32.so 2>&1 | count 0 && %{check-exact} %}
// EXACT: step invoke=3000000{{$}}
//
// Many at once take the pool and then the keys. Those that come later share one word.
// RUN: mkdir %t.many && for i in $(seq 100 299); do cp %t.so %t.many/$i.so; done
// RUN: %t keep %t.many/*.so 2>&1 | count 0
// RUN: %counts %t.fb 2>&1 | FileCheck %s --check-prefix=MANY --implicit-check-not=warning
// RUN: rm -r %t.fb && mkdir %t.copies
// RUN: for i in $(seq 100 299); do cp %t.static.so %t.copies/$i.so; done
// RUN: %t keep %t.copies/*.so 2>&1 | count 0
// RUN: %counts %t.fb 2>&1 | FileCheck %s --check-prefix=MANY --implicit-check-not=warning
// RUN: rm -r %t.fb
// MANY: step invoke=6030000{{$}}
//
// A closed library passes its place on.
// RUN: %t close %t.many/*.so 2>&1 | count 0 && %{check} --check-prefix=TURNS
// TURNS: step invoke=2000000{{$}}
#include "Inputs/test.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

enum { STEPS = 10000, RELOADS = 100, MOVES = 10 };

static pthread_barrier_t turn;
static long (*steps)(long);

static void *work(void *unused) {
  EXPECT(steps(STEPS) == STEPS);
  return unused;
}

// Leaves a value behind in a key that is then free for the runtime to take.
static void spoil_key(void) {
  pthread_key_t key;
  EXPECT(pthread_key_create(&key, NULL) == 0);
  EXPECT(pthread_setspecific(key, &turn) == 0);
  EXPECT(pthread_key_delete(key) == 0);
}

static void *serve(void *unused) {
  spoil_key();
  pthread_barrier_wait(&turn);
  for (;;) {
    pthread_barrier_wait(&turn);
    work(NULL);
    pthread_barrier_wait(&turn);
  }
  return unused;
}

static void *open_library(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  if (!library)
    puts(dlerror());
  EXPECT(library);
  steps = (long (*)(long))dlsym(library, "steps");
  return library;
}

static void work_beside_server(void) {
  pthread_barrier_wait(&turn);
  work(NULL);
  pthread_barrier_wait(&turn);
}

// Now and then the library's place is taken, so that it comes back at another address.
static void reload(const char *path) {
  for (int i = 0; i < RELOADS; i++) {
    void *library = open_library(path);
    work_beside_server();
    join_thread(start_thread(work, NULL));
    Dl_info where;
    EXPECT(dladdr((void *)steps, &where));
    EXPECT(dlclose(library) == 0);
    if (i % (RELOADS / MOVES) == 0)
      EXPECT(mmap(where.dli_fbase, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE,
                  -1, 0) == where.dli_fbase);
  }
}

int main(int argc, char **argv) {
  pthread_barrier_init(&turn, NULL, 2);
  start_thread(serve, NULL);
  pthread_barrier_wait(&turn);
  for (int i = 2; i < argc; i++) {
    if (strcmp(argv[1], "reload") == 0) {
      reload(argv[i]);
    } else if (strcmp(argv[1], "keep") == 0) {
      open_library(argv[i]);
      work_beside_server();
      join_thread(start_thread(work, NULL));
    } else {
      void *library = open_library(argv[i]);
      work(NULL);
      EXPECT(dlclose(library) == 0);
    }
  }
  if (strcmp(argv[1], "keep") == 0) {
    // The last library also counts in a child, and nothing waits for an exit handler.
    if (fork() == 0)
      join_thread(start_thread(work, NULL));
    work(NULL);
    expect_children_succeed();
    _exit(0);
  }
}
