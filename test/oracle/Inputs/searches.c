// A table that stands in for tests of a character must send every value where the tests did, and a
// descent that reads both links of a node must not fault on the one that it does not follow. Nor
// may the second of two tests that share a branch have any effect if the first fails.
//
// Fires on x86-64 i386 x87 address undefined memory thread hardened: classes steps
// Fires on x86-64 i386 address hardened: conditions
// Fires on x86-64 i386 hardened: prefetch
#include "../../support/program.h"

#include <fenv.h>
#include <float.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SIZE = 4000, ROUNDS = 20, NODES = 1023 };

static volatile int sink;

APART static void rare(int what) {
  note(what);
}

// Some of the values that are tested for lie outside the table, on either side.
#define DEFINE_WORDS(name, type)                                                                   \
  APART static void name(const int *text) {                                                        \
    for (int i = 0; i < SIZE; i++) {                                                               \
      const type c = (type)text[i];                                                                \
      if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == ' ' || c == (type) - 3 ||       \
          c == (type)300)                                                                          \
        sink = (int)c;                                                                             \
      else                                                                                         \
        rare((int)c);                                                                              \
    }                                                                                              \
  }
DEFINE_WORDS(signed_words, signed char)
DEFINE_WORDS(short_words, short)
DEFINE_WORDS(wide_words, unsigned)

// Several ways meet again with different values, and a division stands between the tests.
APART static unsigned escapes(const int *text) {
  unsigned sum = 0;
  for (int i = 0; i < SIZE; i++) {
    const unsigned char c = (unsigned char)text[i];
    if (c == 0)
      continue;
    const unsigned next = sum * 31 + c;
    if (1000 / c == 5) {
      rare(1);
      continue;
    }
    switch (c) {
    case '\n':
      rare((int)next);
      break;
    case '<':
      sum = 5;
      break;
    case '"':
      rare(2);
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

// For 'e', the last test depends on the rounding mode.
APART static void weighed(const int *text) {
  for (int i = 0; i < SIZE; i++) {
    const unsigned char c = (unsigned char)text[i];
    if (c == ' ' || (c >= '0' && c <= '9') || (c >= 'a' && (float)c * 0.1F >= 'e' * 0.1F))
      sink = c;
    else
      rare(c);
  }
}

typedef struct node {
  unsigned key;
  struct node *left, *right;
} node;

static node nodes[NODES];
static const node *volatile last_right;

APART static unsigned nearest(const node *at, unsigned key) {
  unsigned best = 0;
  while (at)
    if (key < at->key) {
      at = at->left;
    } else {
      best = at->key;
      at = at->right;
      last_right = at;
    }
  return best;
}

static node *build(unsigned first, unsigned end) {
  if (first == end)
    return NULL;
  const unsigned root = (first + end) / 2;
  nodes[root] = (node){root * 64, build(first, root), build(root + 1, end)};
  return nodes + root;
}

// A node above `tree` that ends before its right link, at the start of a page that cannot be read.
static const node *cut_short(node *tree) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char *memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED || mprotect(memory + page, page, PROT_NONE) != 0)
    abort();
  node *top = (node *)(memory + page - sizeof *top +
                       sizeof top->right); // NOLINT(bugprone-sizeof-expression)
  top->key = UINT32_MAX;
  top->left = tree;
  return top;
}

typedef struct {
  int kind;
  const int *key; // Null unless the kind is the wanted one.
  unsigned *visits;
} entry;

APART static void look_up(const entry *entries, int kind, int key) {
  for (int i = 0; i < SIZE; i++)
    if (entries[i].kind == kind && *entries[i].key == key)
      rare(i);
}

APART static void visit(const entry *entries, int kind, unsigned limit) {
  for (int i = 0; i < SIZE; i++)
    if (entries[i].kind == kind && (*entries[i].visits)++ == limit)
      rare(i);
}

static void search_entries(const int *text, int kinds) {
  static entry entries[SIZE];
  unsigned visits = 0;
  const int wanted = (int)below(kinds);
  for (int i = 0; i < SIZE; i++) {
    const int kind = (int)below(kinds);
    entries[i] = kind == wanted ? (entry){kind, text + i, &visits} : (entry){kind, NULL, NULL};
  }
  look_up(entries, wanted, text[0]);
  visit(entries, wanted, below(100));
  note(visits);
}

// In training nearly every step is 1. Other input has longer ones, and some that go backwards.
#define DEFINE_WALK(name, type)                                                                    \
  APART static void name(const int *text) {                                                        \
    static const signed char steps[] = {1, 1, 1, 1, 1, 1, 1, 1, 3, -1, 2, 5, 1, 4, 1, 7};          \
    type at = 1;                                                                                   \
    for (int left = SIZE; left && at > 0 && at < SIZE; left--) {                                   \
      note((uint64_t)at);                                                                          \
      at += steps[(unsigned)text[at] / 16 % 16];                                                   \
    }                                                                                              \
  }
DEFINE_WALK(walk, int)
DEFINE_WALK(wide_walk, long long)
#ifdef __SIZEOF_INT128__
DEFINE_WALK(widest_walk, __int128)
#else
DEFINE_WALK(widest_walk, long)
#endif

int main(int count, char **arguments) {
  static const char usual[] = "etaoin  0123 shrdlu etaoin  456789 cmfwyp etaoin\"\n";
  static int text[SIZE];
  (void)arguments;
  if (count > 1)
    fesetround(FE_DOWNWARD);
  const node *tree = cut_short(build(0, NODES));
  for (int round = 0; round < ROUNDS; round++) {
    for (int i = 0; i < SIZE; i++)
      text[i] = count > 1 ? (int)below(1200) - 600 : usual[below(sizeof usual - 1)];
    signed_words(text);
    short_words(text);
    wide_words(text);
    if (FLT_EVAL_METHOD == 0) // With excess precision, the result differs from build to build.
      weighed(text);
    note(escapes(text) + sink);
    walk(text);
    wide_walk(text);
    widest_walk(text);
    search_entries(text, count > 1 ? 2 : 4);
    for (int i = 0; i < SIZE / 4; i++)
      note(nearest(tree, below(count > 1 ? 300 : 65536)));
  }
  report("searches");
  return 0;
}
