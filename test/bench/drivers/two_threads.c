/* Two threads that spend all their time in the same small functions. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

enum { SLOTS = 4096, KEYS = 3000, LOOKUPS = 30000000 };

static uint32_t mix(uint32_t x) {
  x *= 2654435761U;
  return x ^ x >> 15;
}

/* Kept out of line, so that the cost of entering an instrumented function is measured too. */
__attribute__((noinline)) static uint32_t *find_slot(uint32_t *table, uint32_t key) {
  uint32_t at = mix(key) % SLOTS;
  while (table[at] && table[at] != key)
    at = (at + 1) % SLOTS;
  return &table[at];
}

static void *look_up(void *result) {
  uint32_t table[SLOTS] = {0}, hits = 0;
  for (uint32_t i = 0; i < LOOKUPS; i++) {
    uint32_t key = 1 + mix(i) % KEYS, *slot = find_slot(table, key);
    if (*slot)
      hits++;
    else if (key % 4)
      *slot = key;
  }
  *(uint32_t *)result = hits;
  return NULL;
}

int main(void) {
  pthread_t other;
  uint32_t hits[2];
  if (pthread_create(&other, NULL, look_up, &hits[0]) != 0)
    return 1;
  look_up(&hits[1]);
  pthread_join(other, NULL);
  printf("%u %u\n", hits[0], hits[1]);
  return 0;
}
