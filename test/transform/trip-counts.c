// A loop that runs until its input ends keeps its count when a tokenizer is inlined into it and the
// jumps are threaded. The function's two callers see different tokens, which upsets LLVM's sums.
// RUN: %clang -O2 %create=%t.fb %s -o %t %runtime && %t > /dev/null
// RUN: %clang -O2 %use=%t.fb -fplugin-arg-instr-disable=contexts -Rpass=instr -S %s -o %t.s 2>&1 | FileCheck %s
// RUN: %instr cc -O2 --use=%t.fb -fplugin-arg-instr-disable=contexts -Rpass=instr %s -o %t 2>&1 | FileCheck %s
#include "../support/program.h"

#include <stdbool.h>

enum token { END, WORD, NUMBER, SPACE };

static const char *next;
static char text[200001];

static enum token next_token(void) {
  const char c = *next++;
  if (c == '\0')
    return END;
  if (c == ' ') {
    note(1);
    return SPACE;
  }
  if (c <= '9') {
    note(c);
    return NUMBER;
  }
  digest++;
  return WORD;
}

APART static void echo(FILE *out) {
  for (enum token kind; (kind = next_token()) != END;) {
    // CHECK: :[[#@LINE+1]]:{{.*}} library: putc was called an estimated {{(19|20)[0-9][0-9][0-9][0-9]}} times
    putc('0' + (int)kind, out);
  }
}

APART static bool is_empty(const char *line) {
  next = line;
  return next_token() == END;
}

int main(void) {
  for (size_t i = 0; i + 1 < sizeof text; i++)
    text[i] = "a1 "[below(3)];
  for (int i = 0; i < 5000; i++)
    note(is_empty(&"1"[below(2)]));
  next = text;
  echo(stdout);
  report("trips");
  return 0;
}
