#include "link/choose_allocator.h"

#include "abi/allocator_abi.h"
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
/* From this size up, a heap gains from huge pages. */
enum { MIB = 1 << 20, LARGE_HEAP = 8 * MIB };

/* Shell patterns. The last two are how std::string allocates inside libstdc++. */
static const char allocating_functions[] =
    "malloc calloc realloc reallocarray strdup strndup asprintf vasprintf _Zn[wa]m "
    "_Zn[wa]mRKSt9nothrow_t _ZNSt*9_M_createERmm _ZNSt*9_M_mutateEmm*";

static uint64_t allocations_by(const fb_function *function) {
  uint64_t count = 0;
  const fb_table *calls = fb_function_find_table(function, FB_CALL);
  for (uint32_t i = 0; i < calls->record_count; i++)
    if (calls->records[i].counts[FB_ENTRY] &&
        is_among(calls->records[i].name, allocating_functions))
      count = fb_add_counts(count, calls->records[i].counts[FB_ENTRY]);
  const fb_table *indirect = fb_function_find_table(function, FB_ICALL);
  for (const fb_record *site = indirect->records;
       site != indirect->records + indirect->record_count; site++)
    for (uint32_t i = 0; i < site->entry_count; i++)
      if (is_among(site->entries[i].name, allocating_functions))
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

static uint64_t peak_of_heap(fb_profile *profile) {
  const fb_heap *heap = NULL;
  return profile && fb_profile_heap(profile, &heap, NULL) == FB_OK ? heap->peak : 0;
}

/* Sets the reason either way. */
static bool is_mimalloc_wanted(const link_line *line, fb_profile *profile,
                               allocator_choice *choice) {
  uint64_t peak = line->no_huge_pages ? 0 : peak_of_heap(profile);
  choice->has_large_heap = peak >= LARGE_HEAP;
  if (line->wants_mimalloc) {
    choice->reason = xstrdup("that was asked for");
    return true;
  }
  if (is_allocation_hot(profile, &choice->reason))
    return true;
  if (choice->has_large_heap) {
    free(choice->reason);
    choice->reason = formatted("the heap reached about %" PRIu64 " MiB in training", peak / MIB);
  }
  return choice->has_large_heap;
}

allocator_choice choose_allocator(const link_line *line, fb_profile *profile, const char *prefix,
                                  const char *scratch) {
  const char *obstacle = obstacle_on_line(line);
  if (obstacle)
    return (allocator_choice){.reason = xstrdup(obstacle)};
  allocator_choice choice = {0};
  if (!is_mimalloc_wanted(line, profile, &choice))
    return choice;

  choice.object = concat(prefix, "/lib/instr-allocator.o", NULL);
  heap_needs needs = {0};
  if (access(choice.object, F_OK) == 0)
    needs = find_heap_needs(line, choice.object, scratch);
  else
    needs.obstacle = xstrdup("this instr was built without mimalloc");
  if (needs.uses_operator_new && line->has_cxx_library)
    choice.object = reconcat(choice.object, prefix, "/lib/instr-allocator-cxx.o", NULL);
  if (!needs.obstacle)
    return choice;
  free(choice.object);
  free(choice.reason);
  return (allocator_choice){.reason = needs.obstacle};
}

void add_allocator(word_list *words, const link_line *line, const allocator_choice *choice) {
  if (!choice->object)
    return;
  ADD_WORDS(words, choice->object, "--wrap=dlsym", "--wrap=dlvsym");
  /* Only the presence of these symbols matters. */
  if (!line->no_huge_pages)
    add_word(words, "--defsym=" INSTR_HUGE_ARENA "=malloc");
  if (choice->has_large_heap)
    add_word(words, "--defsym=" INSTR_HUGE_BLOCKS "=malloc");
}
