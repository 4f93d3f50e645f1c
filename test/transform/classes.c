// Tests of a character become one lookup, and every value still goes where it went.
// RUN: %check_transform classes %t %s
// REMARK: remark: classes: one lookup in a table serves
#include "../support/program.h"

static volatile int sink;

APART static void rare(int what) {
  sink = what;
  note(what);
}

// CHECK-LABEL: {{^}}escapes:
// CHECK:       instr.class
// CHECK:       cmpb $0, (
APART void escapes(const char *at, const char *end) {
  for (; at < end; at++) {
    switch (*at) {
    case '\n':
      rare(1);
      break;
    case '"':
      rare(2);
      break;
    case '&':
      rare(3);
      break;
    case '\\':
      rare(4);
      break;
    default:
      sink = (unsigned char)*at;
    }
  }
}

// The key is wider than a byte, and also takes values that the table lacks.
// CHECK-LABEL: {{^}}words:
// CHECK:       instr.class
APART void words(const int *at, const int *end) {
  for (; at < end; at++) {
    const int c = *at;
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == ' ' || c == '_' || c == 1000)
      sink = c;
    else
      rare(c);
  }
}

// The usual way has values that are worked out between the tests, and others hand on other values.
// CHECK-LABEL: {{^}}passes_on:
// CHECK:       instr.class
APART unsigned passes_on(const char *at, const char *end) {
  unsigned sum = 0;
  for (; at < end; at++) {
    const unsigned c = (unsigned char)*at;
    if (c == 0) {
      rare(0);
      continue;
    }
    const unsigned next = sum * 31 + c;
    switch (c) {
    case '\t':
      rare((int)next);
      break;
    case '<':
      sum = 5;
      rare(5);
      break;
    case '>':
      rare(6);
      sum += next;
      break;
    case '#':
      continue;
    default:
      sink = (int)next;
      sum = next;
    }
  }
  return sum;
}

int main(int count, char **arguments) {
  enum { SIZE = 5000 };
  static const char usual[] = "etaoin  0123 shrdlu_etaoin  456789 cmfwyp etaoin\"\n";
  static char text[SIZE];
  static int wide[SIZE];
  (void)arguments;
  for (int round = 0; round < 20; round++) {
    for (int i = 0; i < SIZE; i++) {
      wide[i] = count > 1 ? (int)below(1500) - 300 : usual[below(sizeof usual - 1)];
      text[i] = (char)wide[i];
    }
    escapes(text, text + SIZE);
    words(wide, wide + SIZE);
    note(passes_on(text, text + SIZE) + sink);
  }
  report("classes");
  return 0;
}
