// Functions of libc get the names that the source uses: not an alias, not the variant that an ifunc
// chose, and not the executable's stub.
// RUN: %{cc} %s -o %t %{shared}
// RUN: %t && %t && %{check} -DFIND=strchr
// RUN: %python %S/Inputs/shards.py %t.fb --at-most 1 && rm -r %t.fb
// RUN: %{cc} -fno-pie -no-pie %s -o %t %{shared}
// RUN: %t && %t && %{check} -DFIND=strchr && rm -r %t.fb
// RUN: %{cc} -static %s -o %t %{static}
// RUN: %t && %t && %{check} -DFIND=strchr && rm -r %t.fb
//
// A static PIE no longer says which alias was the weak one.
// RUN: %{cc} -static-pie %s -o %t %{static}
// RUN: %t && %t && %{check} -DFIND=index
#include "Inputs/test.h"

#include <string.h>
#include <sys/mman.h>

// CHECK-DAG: libc icall {{.*}} total=2 strcmp=2{{$}}
// CHECK-DAG: libc icall {{.*}} total=2 [[FIND]]=2{{$}}
// CHECK-DAG: libc icall {{.*}} total=2 puts=2{{$}}
// CHECK-DAG: libc icall {{.*}} total=2 free=2{{$}}
NOINLINE void libc(void) {
  int (*volatile compare)(const char *, const char *) = strcmp;
  char *(*volatile find)(const char *, int) = strchr;
  int (*volatile print)(const char *) = puts;
  void (*volatile release)(void *) = free;
  compare("a", "b");
  find("a", 'a');
  print("");
  release(NULL);
}

// The first starts just after a page that cannot be read, where a prefix would be.
// CHECK-DAG: repeat icall {{.*}} total=14 <generated code>=14{{$}}
NOINLINE void generated(void) {
#ifdef __aarch64__
  const unsigned returns = 0xd65f03c0;
#else
  const unsigned returns = 0xc3c3c3c3;
#endif
  const size_t page = (size_t)getpagesize();
  char *pages = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char *code = pages + page;
  EXPECT(pages != MAP_FAILED && mprotect(code, page, PROT_READ | PROT_WRITE) == 0);
  memcpy(code, &returns, sizeof returns);
  memcpy(code + 100, &returns, sizeof returns);
  EXPECT(mprotect(code, page, PROT_READ | PROT_EXEC) == 0);
  repeat((void (*)(void))code, 3);
  repeat((void (*)(void))(code + 100), 4);
}

int main(void) {
  libc();
  generated();
}
