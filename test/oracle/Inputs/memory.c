// Code that is made to read ahead, or to run both arms of a branch, must touch nothing that a
// sanitizer or another thread could notice.
// Fires on all: branches
// Fires on x86-64 i386 address undefined memory thread hardened: prefetch
// Fires on x86-64 i386 x87 address thread hardened: branchless
// Fires on x86-64 hardened: scans
#include "../../support/program.h"

#include <pthread.h>
#include <stdlib.h>

enum { SIZE = 2000, ROUNDS = 60 };
static unsigned char owners[SIZE];
static int tallies[SIZE];

// Each thread writes only the elements that it owns, so there is no race.
APART static void *tally(void *owner) {
  for (int round = 0; round < ROUNDS; round++)
    for (int i = 0; i < SIZE; i++)
      if (owners[i] == *(unsigned char *)owner)
        tallies[i] += round;
  return NULL;
}

APART static unsigned sum_present(const unsigned *const *items) {
  unsigned sum = 0;
  for (int i = 0; i < SIZE; i++)
    if (items[i])
      sum += *items[i];
  return sum;
}

APART static size_t word_length(const char *text) {
  const char *at = text;
  while (*at > ' ')
    at++;
  return at - text;
}

typedef struct node {
  struct node *next, *skip;
  unsigned key;
} node;

APART static unsigned walk(const node *at) {
  unsigned sum = 0;
  for (; at; at = at->next)
    sum += at->key;
  return sum;
}

APART static unsigned descend(const node *at, unsigned key) {
  for (unsigned depth = 0; depth < 400 + key % 2; depth++)
    at = key < at->key ? at->next : at->skip;
  return at->key;
}

int main(int count, char **arguments) {
  static const unsigned *items[SIZE];
  node *nodes = calloc(SIZE, sizeof *nodes);
  (void)arguments;
  for (int i = 0; i < SIZE; i++) {
    owners[i] = below(2);
    items[i] = below(2) ? &nodes[i].key : NULL;
    nodes[i] = (node){i + 1 < SIZE ? &nodes[i + 1] : NULL, &nodes[(i + 3) % SIZE],
                      count > 1 ? below(100) : i % 2 * 100};
  }
  unsigned char names[] = {0, 1};
  pthread_t other;
  pthread_create(&other, NULL, tally, &names[1]);
  tally(&names[0]);
  pthread_join(other, NULL);
  note_bytes(tallies, sizeof tallies);
  for (int round = 0; round < ROUNDS; round++)
    note(sum_present(items) + walk(nodes));
  for (int round = 0; round < SIZE; round++) {
    const size_t length = count > 1 ? below(70) : 60;
    char *word = malloc(length + 1);
    memset(word, 'a', length);
    word[length] = 0;
    note(word_length(word) + (round % 6 ? 0 : descend(nodes, 50 + round % 5)));
    free(word);
  }
  free(nodes);
  report("results");
  return 0;
}
