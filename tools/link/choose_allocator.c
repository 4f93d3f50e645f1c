#include "link/choose_allocator.h"

#include "abi/allocator_abi.h"
#include "abi/lean_abi.h"
#include "driver/cc_arguments.h"
#include "link/heap_symbols.h"
#include "support/count.h"
#include "support/text.h"

#include <inttypes.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <unistd.h>

/* mimalloc saves about as much time on an allocation as 20 basic blocks take. So allocation is hot
 * from the rate at which that is half a percent. */
enum { BLOCKS_PER_ALLOCATION = 4000, FEWEST_ALLOCATIONS = 1000 };
/* A heap gains from huge pages from this size up, or if the blocks that mimalloc leaves to glibc
 * reach the second. */
enum { MIB = 1 << 20, LARGE_HEAP = 8 * MIB, MANY_LARGE_BLOCKS = MIB };

static uint64_t allocations_by(const fb_function *function) {
  uint64_t count = 0;
  const fb_table *calls = fb_function_find_table(function, FB_CALL);
  for (uint32_t i = 0; i < calls->record_count; i++)
    if (calls->records[i].counts[FB_ENTRY] &&
        is_among(calls->records[i].name, INSTR_ALLOCATING_FUNCTIONS))
      count = fb_add_counts(count, calls->records[i].counts[FB_ENTRY]);
  const fb_table *indirect = fb_function_find_table(function, FB_ICALL);
  for (const fb_record *site = indirect->records;
       site != indirect->records + indirect->record_count; site++)
    for (uint32_t i = 0; i < site->entry_count; i++)
      if (is_among(site->entries[i].name, INSTR_ALLOCATING_FUNCTIONS))
        count = fb_add_counts(count, site->entries[i].count);
  return count;
}

/* Sets *reason either way. */
static bool is_allocation_hot(fb_profile *profile, char **reason) {
  const fb_function *const *functions = NULL;
  size_t count = 0;
  if (!profile || fb_profile_functions(profile, &functions, &count, NULL) != FB_OK) {
    *reason = xstrdup("the feedback cannot be read");
    return false;
  }
  uint64_t allocations = 0;
  for (size_t i = 0; i < count; i++)
    allocations = fb_add_counts(allocations, allocations_by(functions[i]));
  uint64_t blocks = fb_profile_summary(profile)->total_count;
  bool is_hot = allocations >= FEWEST_ALLOCATIONS && blocks / BLOCKS_PER_ALLOCATION <= allocations;
  *reason = formatted("training made %s%" PRIu64 " allocations in %" PRIu64 " basic blocks",
                      is_hot ? "" : "only ", allocations, blocks);
  return is_hot;
}

static const char *obstacle_on_line(const link_line *line) {
  if (line->wants_system_allocator)
    return "that was asked for";
  if (!line->is_program)
    return "it is a shared library";
  if (!line->loader)
    return "it is linked statically";
  if (!is_among(line->loader, "*/ld-linux-x86-64.so.2"))
    return "it is not for x86-64 with glibc";
  if (line->obstacle)
    return "of a linker script or an option such as --wrap";
  if (line->has_version_script)
    return "a version script may hide malloc from its libraries";
  return NULL;
}

/* The peak of a heap that is worth huge pages, or else 0. */
static uint64_t peak_of_large_heap(fb_profile *profile) {
  const fb_heap *heap = NULL;
  if (!profile || fb_profile_heap(profile, &heap, NULL) != FB_OK || heap->peak < MANY_LARGE_BLOCKS)
    return 0;
  uint64_t in_large_blocks = 0;
  for (const fb_heap_context *each = heap->contexts; each != heap->contexts + heap->context_count;
       each++)
    if (instr_has_large_blocks(each))
      in_large_blocks = fb_add_counts(in_large_blocks, each->peak);
  return heap->peak >= LARGE_HEAP || in_large_blocks >= MANY_LARGE_BLOCKS ? heap->peak : 0;
}

/* Sets *reason either way. */
static bool is_mimalloc_wanted(const link_line *line, fb_profile *profile, const char *object,
                               char **reason) {
  if (line->wants_mimalloc)
    *reason = xstrdup("that was asked for");
  else if (!is_allocation_hot(profile, reason))
    return false;
  /* glibc's small blocks then lie in the lowest 2 GiB, and old code may count on that. */
  const char *obstacle = !line->is_position_independent && !line->wants_mimalloc
                             ? "it is not position-independent"
                         : access(object, F_OK) != 0 ? "this instr was built without mimalloc"
                                                     : NULL;
  if (obstacle)
    *reason = reconcat(*reason, obstacle, NULL);
  return !obstacle;
}

allocator_choice choose_allocator(const link_line *line, fb_profile *profile, const char *prefix,
                                  const char *scratch) {
  const char *obstacle = obstacle_on_line(line);
  if (obstacle)
    return (allocator_choice){.reason = xstrdup(obstacle)};
  uint64_t peak = line->no_huge_pages ? 0 : peak_of_large_heap(profile);
  allocator_choice choice = {.object = concat(prefix, "/lib/instr-allocator.o", NULL),
                             .has_large_heap = peak > 0};
  choice.is_mimalloc = is_mimalloc_wanted(line, profile, choice.object, &choice.reason);
  if (!choice.is_mimalloc) {
    free(choice.object);
    if (!choice.has_large_heap)
      return (allocator_choice){.reason = choice.reason};
    choice.object = concat(prefix, "/lib/instr-huge-pages.o", NULL);
    char *reason =
        formatted("%s, and its heap reached about %" PRIu64 " MiB", choice.reason, peak / MIB);
    free(choice.reason);
    choice.reason = reason;
  }

  heap_needs needs = find_heap_needs(line, choice.object, scratch);
  if (choice.is_mimalloc && needs.uses_operator_new && line->has_cxx_library)
    choice.object = reconcat(choice.object, prefix, "/lib/instr-allocator-cxx.o", NULL);
  if (!needs.obstacle)
    return choice;
  free(choice.object);
  free(choice.reason);
  return (allocator_choice){.reason = needs.obstacle};
}

const char *describe_allocator(const allocator_choice *choice) {
  return choice->is_mimalloc ? "with mimalloc"
         : choice->object    ? "with the system's allocator on huge pages"
                             : "with the system's allocator";
}

void add_allocator(word_list *words, const link_line *line, const allocator_choice *choice) {
  if (!choice->object)
    return;
  ADD_WORDS(words, choice->object, "--wrap=dlsym", "--wrap=dlvsym");
  /* Only the presence of these symbols matters. */
  if (choice->is_mimalloc && !line->no_huge_pages)
    add_word(words, "--defsym=" INSTR_HUGE_ARENA "=malloc");
  if (choice->has_large_heap)
    add_word(words, "--defsym=" INSTR_HUGE_BLOCKS "=malloc");
}
