// A short run has every block recorded, under the same calls whether or not they are inlined.
// DEFINE: %{runs} = %t && %{heap} %t.fb | FileCheck %s
// RUN: %{cc} -fno-builtin -O0 %s -o %t %{static} && %{runs} && rm -r %t.fb
// RUN: %{cc} -fno-builtin -static -fno-omit-frame-pointer %s -o %t %{static} && %{runs}
// RUN: rm -r %t.fb
// RUN: %if m32 %{ %{cc} -fno-builtin %s -o %t %{shared32} && %{runs} && rm -r %t.fb %}
// RUN: %{cc} -fno-builtin -ffunction-sections -Wl,--gc-sections %s -o %t %{shared} && %{runs}
//
// Without call frame information, a context has only its first frame.
// RUN: for flag in -fno-asynchronous-unwind-tables -fsjlj-exceptions; do \
// RUN:   %{cc} $flag -fno-builtin %s -o %t.short %{shared} && env INSTR_FEEDBACK=%t$flag %t.short && \
// RUN:   %{heap} %t$flag | FileCheck %s --check-prefix=SHORT || exit 1; done
// SHORT: {{^}}malloc checked:[[#]] | blocks=30 bytes=1480
//
// Merging keeps it all. Weights multiply everything but the peaks, and the order does not matter.
// RUN: %instr merge -o %t.one %t.fb && %{heap} %t.one | FileCheck %s
// RUN: %instr merge -o %t.a -w 2,%t.fb %t.one && %instr merge -o %t.b %t.one -w 2,%t.one
// RUN: cmp %t.a %t.b && %{heap} %t.a | FileCheck %s --check-prefix=THRICE
// THRICE: heap allocations=132 samples=132 bytes=374019 peak=118784{{$}}
// THRICE: malloc checked:{{.*}} blocks=60 bytes=1440 peak=24 sizes=16:60 lifetimes=0:60{{$}}
//
// RUN: %instr dump -f grow %t.fb | FileCheck %s --check-prefix=TEXT
// TEXT:      Heap: 44 allocations, 124673 bytes, peak 118784
// TEXT-NEXT: All figures are exact
// TEXT:      {{^}}  realloc in grow  {{.*}}exact.c:
// TEXT-NEXT: {{^}}  from main  {{.*}}exact.c:
// TEXT-NEXT: 4080 bytes (3.3%), 8 blocks (18.2%), peak 2048, 88% resized
// TEXT-NEXT: sizes      12% 16-31  12% 32-63
// TEXT-NEXT: lifetimes  100% 0{{$}}
// TEXT-NOT:  {{.}}
#include "../Inputs/test.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

// CHECK: heap allocations=44 samples=44 bytes=124673 peak=118784{{$}}

NOINLINE static void *checked(size_t size) {
  void *block = malloc(size);
  if (!block)
    abort();
  return block;
}

static void *inlined(size_t size) {
  return checked(size);
}

// It hands its block back through a parameter.
NOINLINE static void grow(char **text, size_t size) {
  *text = realloc(*text, size);
}

static void *(*volatile allocate)(size_t) = malloc;
static void (*volatile release)(void *) = free;

int main(void) {
  // A large size could be a secret, so it is rounded.
  // CHECK-DAG: {{^}}malloc main:[[#@LINE+1]] | blocks=1 bytes=118784 peak=118784 sizes=65536:1
  free(malloc(120001));

  void *kept[10];
  // CHECK-DAG: {{^}}malloc checked:[[#]] inlined:[[#]] main:[[#@LINE+2]] | blocks=10 bytes=1000 peak=1000 unfreed=1 sizes=64:10 lifetimes=16:9{{$}}
  for (int i = 0; i < 10; i++)
    kept[i] = inlined(100);
  // CHECK-DAG: {{^}}malloc checked:[[#]] main:[[#@LINE+2]] | blocks=20 bytes=480 peak=24 sizes=16:20 lifetimes=0:20{{$}}
  for (int i = 0; i < 20; i++)
    free(checked(24));
  for (int i = 1; i < 10; i++)
    free(kept[i]);

  char *text = NULL;
  // CHECK-DAG: {{^}}realloc grow:[[#]] main:[[#@LINE+2]] | blocks=8 bytes=4080 peak=2048 resized=7 sizes=16:1,32:1,
  for (size_t size = 16; size <= 2048; size *= 2)
    grow(&text, size);
  free(text);

  // CHECK-DAG: {{^}}calloc main:[[#@LINE+1]] | blocks=1 bytes=21 peak=21 sizes=16:1 lifetimes=1:1{{$}}
  void *zeros = calloc(3, 7);
  // CHECK-DAG: {{^}}strndup main:[[#@LINE+1]] | blocks=1 bytes=4 peak=4 sizes=4:1 lifetimes=0:1{{$}}
  free(strndup("abcdef", 3));
  free(zeros);
  // CHECK-DAG: {{^}}aligned_alloc main:[[#@LINE+1]] | blocks=1 bytes=192 peak=192 sizes=128:1 lifetimes=0:1{{$}}
  free(aligned_alloc(64, 192));
  // CHECK-DAG: {{^}}posix_memalign main:[[#@LINE+1]] | blocks=1 bytes=72 peak=72 sizes=64:1 lifetimes=0:1{{$}}
  EXPECT(posix_memalign(&zeros, 64, 72) == 0);
  free(zeros);
  // CHECK-DAG: {{^}}None main:[[#@LINE+1]] | blocks=1 bytes=40 peak=40 sizes=32:1 lifetimes=0:1{{$}}
  release(allocate(40));

  // Failures are no allocations, and keep their errno.
  EXPECT(posix_memalign(&zeros, 3, 8) == EINVAL);
  errno = 0;
  EXPECT(!allocate(SIZE_MAX / 2 + 1) && errno == ENOMEM);
}
