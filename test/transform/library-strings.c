// The fast paths of <string.h> give the library's results, on texts that end where memory does.
// RUN: %check_transform library %t %s -fplugin-arg-instr-disable=strings,sizes -Wno-unused-command-line-argument
// RUN: cat %t.s %S/Inputs/require-enabled.s | %clang -x assembler - -o %t.on -lm && %t.on > /dev/null
// RUN: for flag in -fno-builtin -ffreestanding -fsanitize=address -m32 -mgeneral-regs-only; do \
// RUN:   %clang -O2 $flag %use=%t.fb -S %s -o %t.s && not grep instr.enabled %t.s || exit 1; done
// RUN: %clang -O2 -fno-builtin-strcmp %use=%t.fb -Rpass=instr -S %s -o %t.s 2> %t.remarks
// RUN: grep 'library: strncmp' %t.remarks && not grep 'library: strcmp' %t.remarks
#include "../support/program.h"

#include <sys/mman.h>

enum { PAGE = 4096, LONGEST = 40 };

static int sign(int value) {
  return (value > 0) - (value < 0);
}

// The size of the result is the library's affair.
// CHECK-LABEL: distance:
// CHECK-NOT:   pmovmskb
// CHECK:       .cfi_endproc
APART int distance(const char *a, const char *b, size_t size) { return memcmp(a, b, size); }

// CHECK-LABEL: compare:
// CHECK:       pmovmskb
// REMARK-DAG: library: strcmp was called an estimated 100000 times
// REMARK-DAG: library: strncmp
// REMARK-DAG: library: memcmp
// REMARK-DAG: library: bcmp
APART void compare(const char *a, const char *b, size_t size) {
  note(sign(strcmp(a, b)));
  note(sign(strncmp(a, b, below(8) ? below(LONGEST) : SIZE_MAX)));
  note(sign(memcmp(a + 1, b + 1, size)));
  note(memcmp(a, b, below(size + 2)) == 0);
}

// REMARK-DAG: library: memcpy
// REMARK-DAG: library: memmove
APART void copy(char *a, char *b, size_t size) {
  memcpy(a + 1, b + 1, size);
  const size_t moved = below(size + 1);
  char *to = b + below(size + 1 - moved);
  memmove(to, b + below(size + 1 - moved), moved);
}

static char *guarded_page(void) {
  char *pages = mmap(NULL, (size_t)3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + PAGE, PAGE, PROT_READ | PROT_WRITE);
  return pages + PAGE;
}

static char *new_text(char *page, size_t size) {
  char *text = below(4) ? page + PAGE - 1 - size - below(3) * below(12) : page;
  for (size_t i = 0; i < size; i++)
    text[i] = "ab\xe9"[below(16) ? 0 : below(4)];
  text[size] = 0;
  return text;
}

int main(int count, char **arguments) {
  (void)arguments;
  random_state = count;
  char *pages[] = {guarded_page(), guarded_page()};
  for (int round = 0; round < 100000; round++) {
    const size_t size = below(LONGEST);
    char *a = new_text(pages[0], size);
    char *b = new_text(pages[1], size);
    note(distance(a, b, size));
    compare(a, b, size);
    copy(a, b, size);
    note_bytes(a, size + 1);
    note_bytes(b, size + 1);
  }
  note_bytes(pages[0], PAGE);
  note_bytes(pages[1], PAGE);
  report("strings");
  return 0;
}
