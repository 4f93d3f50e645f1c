/* Sorts random numbers with a generic merge sort: `sort int|double COUNT SEED`.
 *
 * The type is chosen at run time, so a compiler alone must call the comparison through a pointer
 * and copy each element with memcpy. Feedback tells it which comparison and which size to expect.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *name;
  size_t size;
  void (*make)(void *element, uint32_t bits);
  int (*less)(const void *a, const void *b);
} type;

static void make_int(void *element, uint32_t bits) {
  *(int32_t *)element = (int32_t)(bits >> 1);
}
static int less_int(const void *a, const void *b) {
  return *(const int32_t *)a < *(const int32_t *)b;
}

static void make_double(void *element, uint32_t bits) {
  *(double *)element = bits / 1024.0;
}
static int less_double(const void *a, const void *b) {
  return *(const double *)a < *(const double *)b;
}

static const type types[] = {
    {"int", sizeof(int32_t), make_int, less_int},
    {"double", sizeof(double), make_double, less_double},
};

static void merge_sort(const type *type, char *elements, size_t count, char *spare) {
  if (count < 2)
    return;
  size_t size = type->size;
  char *middle = elements + count / 2 * size, *end = elements + count * size;
  merge_sort(type, elements, count / 2, spare);
  merge_sort(type, middle, count - count / 2, spare);

  char *left = elements, *right = middle, *out = spare;
  for (; left < middle && right < end; out += size) {
    size_t take_right = type->less(right, left);
    memcpy(out, take_right ? right : left, size);
    right += take_right * size;
    left += (1 - take_right) * size;
  }
  /* What remains of the right half is already in place. */
  for (; left < middle; left += size, out += size)
    memcpy(out, left, size);
  memcpy(elements, spare, out - spare);
}

static const type *find_type(const char *name) {
  for (size_t i = 0; i < sizeof types / sizeof *types; i++)
    if (strcmp(types[i].name, name) == 0)
      return &types[i];
  return NULL;
}

int main(int argc, char **argv) {
  const type *type = argc == 4 ? find_type(argv[1]) : NULL;
  if (!type) {
    fputs("usage: sort int|double COUNT SEED\n", stderr);
    return 2;
  }
  size_t count = strtoul(argv[2], NULL, 10);
  uint64_t state = strtoul(argv[3], NULL, 10);
  char *elements = calloc(count, 2 * type->size);
  if (!elements) {
    perror("sort");
    return 1;
  }
  for (size_t i = 0; i < count; i++) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    type->make(elements + i * type->size, state >> 32);
  }
  merge_sort(type, elements, count, elements + count * type->size);

  uint32_t hash = 0;
  for (size_t i = 0; i < count * type->size; i++)
    hash = hash * 31 + (unsigned char)elements[i];
  printf("sorted %zu of %s, hash %08x\n", count, type->name, (unsigned)hash);
  free(elements);
  return 0;
}
