/* A heap at a fixed address and a stopped clock, for programs that hash pointers or seed from the
 * time. With them every build takes the same path, so their counts can be compared. They serve one
 * thread and are linked with --wrap. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>

#define HEAP_ADDRESS ((void *)0x200000000000)
#define HEAP_SIZE ((size_t)1 << 33)

typedef struct header {
  size_t size_class; /* The block holds 1 << size_class bytes. */
  struct header *next_free;
} header;

static header *free_lists[64];

static header *new_block(size_t size_class) {
  static char *heap;
  static size_t used;
  if (!heap)
    heap = mmap(HEAP_ADDRESS, HEAP_SIZE, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  header *block = (header *)(heap + used);
  used += sizeof(header) + ((size_t)1 << size_class);
  if (heap != HEAP_ADDRESS || used > HEAP_SIZE)
    abort();
  block->size_class = size_class;
  return block;
}

void *__wrap_malloc(size_t size) {
  if (size > HEAP_SIZE)
    return NULL;
  size_t size_class = 4;
  while ((size_t)1 << size_class < size)
    size_class++;
  header *block = free_lists[size_class];
  if (!block)
    return new_block(size_class) + 1;
  free_lists[size_class] = block->next_free;
  return block + 1;
}

void __wrap_free(void *data) {
  if (!data)
    return;
  header *block = (header *)data - 1;
  block->next_free = free_lists[block->size_class];
  free_lists[block->size_class] = block;
}

void *__wrap_calloc(size_t count, size_t size) {
  size_t total;
  void *data = __builtin_mul_overflow(count, size, &total) ? NULL : __wrap_malloc(total);
  return data ? memset(data, 0, total) : NULL;
}

void *__wrap_realloc(void *data, size_t size) {
  if (!data)
    return __wrap_malloc(size);
  size_t capacity = (size_t)1 << ((header *)data - 1)->size_class;
  if (size <= capacity)
    return data;
  void *larger = __wrap_malloc(size);
  if (larger) {
    memcpy(larger, data, capacity);
    __wrap_free(data);
  }
  return larger;
}

int __wrap_gettimeofday(struct timeval *now, void *zone) {
  (void)zone;
  *now = (struct timeval){.tv_sec = 1};
  return 0;
}
