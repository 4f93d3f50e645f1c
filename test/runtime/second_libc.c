// A library that comes with a libc of its own leaves the program's thread-specific data alone.
// RUN: %{cc} -fPIC -shared %S/Inputs/thread_local_library.c -o %t.so %{static}
// RUN: %{plain-cc} %s -o %t && %t %t.so
// RUN: %{check}
// CHECK: step invoke=10{{$}}
#include "Inputs/test.h"

#include <dlfcn.h>
#include <pthread.h>

int main(int count, char **arguments) {
  pthread_key_t key;
  pthread_key_create(&key, NULL);
  pthread_setspecific(key, &key);
  void *library = dlmopen(LM_ID_NEWLM, arguments[count - 1], RTLD_NOW);
  long (*steps)(long) = library ? (long (*)(long))dlsym(library, "steps") : NULL;
  return !steps || steps(10) != 10 || pthread_getspecific(key) != &key;
}
