/* The plugin clones a function for a calling context if enough of the copy's decisions differ from
 * those of the whole function, and then also clones the callers on the way to it. This works out an
 * upper bound for that number, the surprise. */
#include "model/cold_copies.h"

#include "abi/lean_abi.h"
#include "support/checksum.h"

#include <string.h>

static double most_surprise(const fb_sheet *sheet) {
  const fb_table *table = &sheet->layout->table;
  if (table->kind == FB_ICALL || table->kind == FB_VALUE)
    return (double)fb_sheet_heat(sheet);
  double sum = 0;
  size_t edges = 1;
  for (uint32_t i = 0; table->kind == FB_BLOCK && i < table->record_count; i++) {
    size_t count = table->records[i].entry_count;
    sum += instr_surprise(sheet->cells + edges, sheet->original->cells + edges, count);
    edges += count + 1;
  }
  return sum;
}

static bool may_be_cloned(const fb_function *copy, uint64_t least) {
  const double rounding_margin = 1.001;
  double sum = 0;
  for (const fb_sheet *sheet = copy->sheets; sheet; sheet = sheet->next)
    sum += most_surprise(sheet);
  return sum * rounding_margin >= (double)least;
}

/* The plugin tells the callers on a stack by their names and calls. */
static uint64_t key_of(const char *name, const fb_frame *stack, size_t depth) {
  uint64_t key = fb_hash(name, strlen(name));
  for (size_t i = 0; i < depth; i++) {
    uint64_t words[] = {key, fb_hash(stack[i].caller, strlen(stack[i].caller)), stack[i].call};
    key = fb_hash(words, sizeof words);
  }
  return key;
}

static bool keep_with_callers(fb_set *kept, fb_function *copy) {
  const char *name = copy->original->identity.name;
  for (size_t i = 0; i < copy->depth; name = copy->stack[i++].caller) {
    uint64_t key = key_of(name, copy->stack + i, copy->depth - i);
    if (!fb_set_find(kept, key, NULL, NULL) && !fb_set_add(kept, key, copy))
      return false;
  }
  return true;
}

fb_problem fb_drop_cold_copies(fb_store *store, const fb_summary *summary) {
  uint64_t least = instr_least_worthwhile(instr_hot_count(summary));
  fb_set kept = {0};
  bool is_complete = true;
  for (size_t i = 0; is_complete && i < store->copies.capacity; i++) {
    fb_function *copy = store->copies.slots[i].item;
    is_complete = !copy || !may_be_cloned(copy, least) || keep_with_callers(&kept, copy);
  }
  for (size_t i = 0; is_complete && i < store->copies.capacity; i++) {
    fb_function *copy = store->copies.slots[i].item;
    if (copy && !fb_set_find(&kept, key_of(copy->original->identity.name, copy->stack, copy->depth),
                             NULL, NULL))
      fb_empty_copy(copy);
  }
  fb_set_free(&kept);
  return is_complete ? NULL : fb_no_memory;
}
