/* The allocation functions that replace the C and C++ libraries'. mimalloc serves the small blocks.
 * Every other request goes to the next allocator, and so does one that mimalloc cannot meet. Thus
 * failures, and the functions that are not replaced, behave as they always did. */

/* mimalloc is compiled as part of this file, so that its fast paths are inlined here. */
#include <static.c> /* NOLINT(bugprone-suspicious-include) */

#include "abi/allocator_abi.h"
#include "arena.h"
#include "large_blocks.h"
#include "next_allocator.h"

#include <malloc.h>

_Static_assert(INSTR_LARGEST_SMALL == MI_SMALL_SIZE_MAX, "a thread has a list for each small size");

/* glibc aligns every block, and mimalloc those whose size is a multiple of the alignment. */
static inline size_t aligned_size(size_t size) {
  return (size + INSTR_BLOCK_ALIGNMENT - 1) & -(size_t)INSTR_BLOCK_ALIGNMENT;
}

static void *allocate_in_arena(size_t size) {
  int error = errno;
  void *block = mi_malloc(aligned_size(size));
  if (!block && grow_arena())
    block = mi_malloc(aligned_size(size));
  errno = error;
  /* A buffer may be used only in part, and its size class may be a quarter larger. A few that come
   * and go waste nothing, but many would. */
  if (size <= INSTR_LARGEST_SMALL || is_at_start_of_segment(block))
    return block;
  mi_free(block);
  return NULL;
}

static __attribute__((noinline)) void *allocate_slowly(size_t size) {
  size_t at_least_one = size ? size : 1;
  void *block = NULL;
  if (requests_so_far < FIRST_REQUESTS)
    requests_so_far++;
  else if (suits_arena(at_least_one))
    block = allocate_in_arena(at_least_one);
  return block ? block : next_malloc(size);
}

/* Takes a block from the thread's list for this small, aligned size. Returns NULL if the list is
 * empty, as they all are while the arena is closed. */
static inline void *take_small_block(size_t size) {
  if (size % INSTR_BLOCK_ALIGNMENT)
    __builtin_unreachable();
  mi_heap_t *heap = mi_get_default_heap();
  mi_page_t *page = _mi_heap_get_free_small_page(heap, size);
  if (!page->free)
    return NULL;
  void *block = _mi_page_malloc(heap, page, size, /*zero=*/false);
  /* The next block holds the link to the one after it, and has often left the cache. */
  __builtin_prefetch(page->free, /*for writing*/ 1);
  return block;
}

static inline void *take_ready_block(size_t size) {
  return size - 1 < INSTR_LARGEST_SMALL ? take_small_block(aligned_size(size)) : NULL;
}

static inline void *allocate(size_t size) {
  void *block = take_ready_block(size);
  return mi_likely(block) ? block : allocate_slowly(size);
}

static __attribute__((noinline)) void release_slowly(void *block) {
  if (!is_in_arena(block))
    next_free(block);
}

static inline void release(void *block) {
  if (mi_likely(can_mimalloc_free(block)))
    mi_free(block);
  else if (block)
    release_slowly(block);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

void *malloc(size_t size) {
  return allocate(size);
}

void *malloc_small(size_t size) __asm__(INSTR_MALLOC_SMALL);
void *malloc_small(size_t size) {
  void *block = take_small_block(size);
  return mi_likely(block) ? block : allocate_slowly(size);
}

void free(void *block) {
  release(block);
}

void *calloc(size_t count, size_t each) {
  size_t size = 0;
  if (__builtin_mul_overflow(count, each, &size) || !suits_arena(size))
    return next_calloc(count, each);
  void *block = allocate(size);
  return block ? memset(block, 0, size) : NULL;
}

static void *resize_in_arena(void *block, size_t size) {
  size_t room = mi_usable_size(block);
  if (size <= room && size >= room / 2)
    return block;
  void *moved = size ? allocate(size) : NULL;
  if (moved)
    memcpy(moved, block, size < room ? size : room);
  else if (size)
    return size < room ? block : NULL;
  release(block);
  return moved;
}

void *realloc(void *block, size_t size) {
  if (!block)
    return allocate(size);
  return is_in_arena(block) ? resize_in_arena(block, size) : next_realloc(block, size);
}

size_t malloc_usable_size(void *block) {
  return is_in_arena(block) ? mi_usable_size(block) : next_allocator()->usable_size(block);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

#ifdef INSTR_WITH_OPERATOR_NEW

/* The C++ library's other forms of new and delete call these, or the functions above. Each has an
 * address of its own, by which Valgrind tells whether a block is freed in the right way. */
typedef void new_handler(void);
new_handler *get_new_handler(void) __asm__("_ZSt15get_new_handlerv");
_Noreturn void throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv");
void *operator_new(size_t size) __asm__("_Znwm");
void *operator_new_array(size_t size) __asm__("_Znam");
void operator_delete(void *block) __asm__("_ZdlPv");
void operator_delete_array(void *block) __asm__("_ZdaPv");
void operator_delete_sized(void *block) __asm__("_ZdlPvm");
void operator_delete_sized_array(void *block) __asm__("_ZdaPvm");

static __attribute__((noinline)) void *allocate_or_throw(size_t size) {
  for (;;) {
    void *block = allocate_slowly(size ? size : 1);
    if (block)
      return block;
    new_handler *handler = get_new_handler();
    if (!handler)
      throw_bad_alloc();
    handler();
  }
}

static inline void *allocate_object(size_t size) {
  void *block = take_ready_block(size);
  return mi_likely(block) ? block : allocate_or_throw(size);
}

void *operator_new(size_t size) {
  return allocate_object(size);
}

void *operator_new_array(size_t size) {
  return allocate_object(size);
}

void *new_small(size_t size) __asm__(INSTR_NEW_SMALL);
void *new_small(size_t size) {
  void *block = take_small_block(size);
  if (mi_likely(block))
    return block;
  /* This is never inlined, so Valgrind sees it. */
  void *(*volatile whole_new)(size_t) = operator_new;
  return whole_new(size);
}

void operator_delete(void *block) {
  release(block);
}

void operator_delete_array(void *block) {
  release(block);
}

void operator_delete_sized(void *block) {
  release(block);
}

void operator_delete_sized_array(void *block) {
  release(block);
}

#endif
