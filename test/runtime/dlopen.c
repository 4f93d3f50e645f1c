// Two libraries take turns at one address, and each keeps its own name as a target.
// RUN: %{cc} -fPIC -shared -DNAME=one %S/Inputs/library.c -o %t.one.so %{shared}
// RUN: %{cc} -fPIC -shared -DNAME=two %S/Inputs/library.c -o %t.two.so %{shared}
// RUN: %{cc} %s -o %t %{shared}
// RUN: %t 500 %t.one.so %t.two.so && %{check} --check-prefixes=COUNTS,NAMES && rm -r %t.fb
//
// The same with libraries that have no runtime to say that they are going.
// RUN: %{plain-cc} -fPIC -shared -DNAME=one %S/Inputs/library.c -o %t.plain1.so
// RUN: %{plain-cc} -fPIC -shared -DNAME=two %S/Inputs/library.c -o %t.plain2.so
// RUN: %t 500 %t.plain1.so %t.plain2.so && %{check} --check-prefix=NAMES
// RUN: %python %S/Inputs/shards.py %t.fb --at-most 2 && rm -r %t.fb
// RUN: %{cc} %{pointers} %s -o %t %{shared}
// RUN: %t 500 %t.plain1.so %t.plain2.so && %{check} --check-prefix=NAMES && rm -r %t.fb
//
// Reloading does not grow the file, under an uninstrumented host and with either runtime.
// RUN: %{plain-cc} %s -o %t
// RUN: %t 500 %t.one.so %t.one.so && %{check} --check-prefix=RELOAD
// RUN: %python %S/Inputs/shards.py %t.fb --at-most 2 && rm -r %t.fb
// RUN: %{cc} -fPIC -shared -DNAME=one %S/Inputs/library.c -o %t.one.so %{static}
// RUN: %t 500 %t.one.so %t.one.so && %{check} --check-prefix=RELOAD
// RUN: %python %S/Inputs/shards.py %t.fb --at-most 2
#include "Inputs/test.h"

#include <dlfcn.h>

// COUNTS-DAG: one_opened invoke=500{{$}}
// COUNTS-DAG: one_closed invoke=500{{$}}
// COUNTS-DAG: one_private invoke=3000{{$}}
// COUNTS-DAG: two_private invoke=2000{{$}}
// NAMES-DAG: repeat icall {{.*}} total=5000 one_private=3000 two_private=2000{{$}}
// RELOAD-DAG: one_closed invoke=1000{{$}}
// RELOAD-DAG: one_private invoke=5000{{$}}

typedef void (*function)(void);

struct job {
  function target;
  int times;
};

static void *run(void *argument) {
  const struct job *job = argument;
  repeat(job->target, job->times);
  return NULL;
}

static void visit(const char *path, int times) {
  void *library = dlopen(path, RTLD_NOW);
  EXPECT(library);
  function (*find)(void) = (function (*)(void))dlsym(library, "private_function");
  struct job job = {find(), times};
  run(&job);
  join_thread(start_thread(run, &job));
  EXPECT(dlclose(library) == 0);
  EXPECT(!dlopen(path, RTLD_NOW | RTLD_NOLOAD));
}

int main(int argc, char **argv) {
  EXPECT(argc == 4);
  for (long i = strtol(argv[1], NULL, 10); i > 0; i--) {
    visit(argv[2], 3);
    visit(argv[3], 2);
  }
}
