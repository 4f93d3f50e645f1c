// `sizes` and `strings` avoid the call, but only where the program cannot see that they did.
// RUN: %clang -O2 %create=%t.fb %s -o %t %runtime && %t > /dev/null
// RUN: %clang -O2 %use=%t.fb -Rpass=instr -fno-caret-diagnostics -Xclang -llvm-verify-each %s -o %t.fast 2> %t.remarks
// RUN: FileCheck %s --check-prefix=REMARK --implicit-check-not=strings: --implicit-check-not=sizes: < %t.remarks
// RUN: %clang -O2 %use=%t.fb -S %s -o %t.s && FileCheck %s < %t.s
// RUN: for name in sizes strings; do \
// RUN:   %clang -O2 %use=%t.fb -fplugin-arg-instr-disable=$name -S %s -o %t.s && not FileCheck %s < %t.s || exit 1; done
// The size of a comparison's result differs between these three.
// RUN: for flags in -m64 -m32 -fsanitize=address; do \
// RUN:   %clang -O2 $flags %s -o %t.plain && %clang -O2 $flags %use=%t.fb %s -o %t.fast && \
// RUN:   %t.plain other > %t.expected && %t.fast other > %t.got && cmp %t.expected %t.got || exit 1; done
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))

// CHECK-LABEL: clear:
// CHECK:       cmpq $12,
// CHECK-NOT:   memset
// CHECK:       retq
// REMARK: .c:[[#@LINE+1]]:{{.*}} sizes: the size was 12 in 100%
APART void clear(void *to, size_t size) { memset(to, 1, size); }

// CHECK-LABEL: order:
// CHECK:       movzbl (%r
APART int order(const char *a, const char *b, size_t n) {
  // REMARK: .c:[[#@LINE+1]]:{{.*}} strings: the first bytes differed in 100%
  const int result = strncmp(a, b, n);
  return result < 0 ? 5 : result > 0;
}

// Only inlining shows what becomes of this result.
// REMARK: .c:[[#@LINE+1]]:{{.*}} strings: the first bytes differed in 100%
static int wrapper(const char *a, const char *b) { return strcmp(a, b); }
// CHECK-LABEL: precedes:
// CHECK:       movzbl (%r{{[sd]}}i)
APART int precedes(const char *a, const char *b) { return wrapper(a, b) < 0; }

// CHECK-LABEL: distance:
// CHECK-NOT:   movzbl
// CHECK:       strcmp
APART int distance(const char *a, const char *b) { return strcmp(a, b); }
APART int sized_distance(const char *a, const char *b, size_t n) { return memcmp(a, b, n); }
// NOLINTNEXTLINE(bugprone-suspicious-string-compare): a program may rely on the exact result.
APART int is_one(const char *a, const char *b) { return strcmp(a, b) == 1; }

int main(int count, char **arguments) {
  const int other = count > 1;
  char buffer[32] = "";
  unsigned long sum = 0;
  for (int i = 0; i < 20000; i++) {
    const char text[9] = {(char)(other ? i % 5 * 60 - 23 : 'z'), (char)('a' + i % 3), 'c'};
    const char *known = other && i % 2 ? "" : "abcdefgh";
    buffer[i % 32] = 0;
    clear(buffer, other ? i % 20 : 12);
    sum = sum * 31 + buffer[i % 32] + order(text, known, other ? i % 3 : 2) + precedes(text, known);
    sum += distance(text, known) + sized_distance(text, "abcdefgh", 8) + is_one(text, known);
  }
  printf("%lu\n", sum);
  return arguments == NULL;
}
