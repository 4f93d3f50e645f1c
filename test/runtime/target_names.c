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
  enum { PAGE = 4096, RETURN = 0xc3 };
  unsigned char *pages = mmap(NULL, 2L * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT(pages != MAP_FAILED && mprotect(pages + PAGE, PAGE, PROT_READ | PROT_WRITE) == 0);
  memset(pages + PAGE, RETURN, PAGE);
  EXPECT(mprotect(pages + PAGE, PAGE, PROT_READ | PROT_EXEC) == 0);
  repeat((void (*)(void))(pages + PAGE), 3);
  repeat((void (*)(void))(pages + PAGE + 100), 4);
}

int main(void) {
  libc();
  generated();
}
