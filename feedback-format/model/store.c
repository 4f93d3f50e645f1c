#include "model/store.h"

#include "support/count.h"

#include <stdlib.h>
#include <string.h>

/* These hashes stay in memory, so they may depend on the addresses of interned strings. */
static uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
  return hash ^ hash >> 32;
}

static bool has_identity(const void *function, const void *identity) {
  return fb_compare_identities(&((const fb_function *)function)->identity, identity) == 0;
}

fb_function *fb_store_function(fb_store *store, const fb_identity *identity) {
  store->is_lean |= (identity->flags & FB_FUNCTION_LEAN) != 0;
  uint64_t hash = mix(mix(0, (uintptr_t)identity->name), (uintptr_t)identity->position.file);
  hash = mix(mix(hash, identity->checksum), identity->unit);
  fb_function *function = fb_set_find(&store->functions, hash, has_identity, identity);
  if (function) {
    if (fb_compare_positions(&identity->position, &function->identity.position) < 0)
      function->identity.position = identity->position;
    function->identity.flags |= identity->flags;
    return function;
  }
  function = fb_arena_array(&store->arena, 1, sizeof *function);
  if (!function || !fb_set_add(&store->functions, hash, function))
    return NULL;
  function->identity = *identity;
  store->phases |= 1U << fb_identity_phase(identity);
  return function;
}

/* The sheet's cells are those of `block` from `offset` on, or else cells of its own. */
static fb_sheet *new_sheet(fb_store *store, size_t cell_count, uint64_t *block, size_t offset) {
  fb_sheet *sheet = fb_arena_array(&store->arena, 1, sizeof *sheet);
  if (!sheet)
    return NULL;
  sheet->block_offset = block ? offset : SIZE_MAX;
  sheet->cells = block ? block + offset : fb_arena_array(&store->arena, cell_count, sizeof *block);
  return sheet->cells ? sheet : NULL;
}

static fb_sheet *new_counterpart(fb_store *store, fb_sheet *original, uint64_t *block) {
  fb_sheet *sheet = new_sheet(store, original->layout->cell_count, block, original->block_offset);
  if (sheet) {
    sheet->original = original;
    sheet->layout = original->layout;
  }
  return sheet;
}

fb_sheet *fb_store_new_sheet(fb_store *store, fb_sheet *original) {
  return new_counterpart(store, original, NULL);
}

bool fb_store_reserve(fb_store *store, fb_function *function, size_t cell_count) {
  if (function->block || function->sheets)
    return true;
  function->block = fb_arena_array(&store->arena, cell_count, sizeof *function->block);
  function->block_size = function->block ? cell_count : 0;
  return function->block != NULL;
}

static fb_sheet *new_original(fb_store *store, fb_function *function, const fb_layout *layout) {
  bool fits = function->block && layout->cell_count <= function->block_size - function->block_used;
  fb_sheet *sheet =
      new_sheet(store, layout->cell_count, fits ? function->block : NULL, function->block_used);
  fb_layout *own = fb_arena_array(&store->arena, 1, sizeof *own);
  if (!sheet || !own)
    return NULL;
  function->block_used += fits ? layout->cell_count : 0;
  *own = *layout;
  own->table.records = fb_clone_records(&layout->table);
  sheet->original = sheet;
  sheet->layout = own;
  return own->table.records ? sheet : NULL;
}

/* Two builds may describe one table differently, as when an added comment has moved its lines. One
 * description is kept whole, so that the positions stay consistent with each other. */
static bool merge_descriptions(fb_table *kept, const fb_table *offered) {
  fb_record *old = (fb_record *)kept->records;
  fb_record *records = fb_compare_descriptions(offered, kept) < 0 ? fb_clone_records(offered) : old;
  if (!records)
    return false;
  for (uint32_t i = 0; i < kept->record_count; i++)
    records[i].flags = old[i].flags | offered->records[i].flags;
  kept->records = records;
  if (records != old)
    free(old);
  return true;
}

fb_sheet *fb_store_sheet(fb_store *store, fb_function *function, const fb_layout *layout) {
  fb_sheet **link = &function->sheets;
  for (; *link; link = &(*link)->next) {
    int order = fb_compare_structures(&(*link)->layout->table, &layout->table);
    if (order == 0)
      return merge_descriptions(&(*link)->layout->table, &layout->table) ? *link : NULL;
    if (order > 0)
      break;
  }
  fb_sheet *sheet = new_original(store, function, layout);
  if (sheet) {
    sheet->next = *link;
    *link = sheet;
  }
  return sheet;
}

static fb_sheet *find_counterpart(const fb_function *copy, const fb_sheet *original) {
  fb_sheet *sheet = copy->sheets;
  while (sheet && sheet->original != original)
    sheet = sheet->next;
  return sheet;
}

static fb_sheet *link_sheet(fb_function *copy, fb_sheet *sheet) {
  if (sheet) {
    sheet->next = copy->sheets;
    copy->sheets = sheet;
  }
  return sheet;
}

fb_sheet *fb_store_sheet_like(fb_store *store, fb_function *function, fb_sheet *original) {
  fb_sheet *sheet = function->original ? find_counterpart(function, original) : original;
  return sheet ? sheet : link_sheet(function, fb_store_new_sheet(store, original));
}

/* The copy may have counts already, from a file whose function had other tables. */
static bool move_to_block(fb_store *store, fb_function *copy, fb_sheet *original, uint64_t *block) {
  fb_sheet *sheet = find_counterpart(copy, original);
  if (!sheet)
    return link_sheet(copy, new_counterpart(store, original, block)) != NULL;
  sheet->cells = memcpy(block + original->block_offset, sheet->cells,
                        sheet->layout->cell_count * sizeof *block);
  return true;
}

uint64_t *fb_store_add_block(fb_store *store, fb_function *copy) {
  uint64_t *block = fb_arena_array(&store->arena, copy->original->block_size, sizeof *block);
  for (fb_sheet *own = copy->original->sheets; block && own; own = own->next)
    if (own->block_offset != SIZE_MAX && !move_to_block(store, copy, own, block))
      block = NULL;
  return copy->block = block;
}

bool fb_has_stack(const fb_function *copy, const fb_frame *stack, size_t depth) {
  if (copy->depth != depth)
    return false;
  for (size_t i = 0; i < depth; i++)
    if (copy->stack[i].caller != stack[i].caller ||
        copy->stack[i].caller_checksum != stack[i].caller_checksum ||
        copy->stack[i].call != stack[i].call)
      return false;
  return true;
}

static bool is_same_copy(const void *item, const void *key) {
  const fb_function *copy = item;
  const fb_function *wanted = key;
  return copy->original == wanted->original && fb_has_stack(copy, wanted->stack, wanted->depth);
}

fb_function *fb_store_copy(fb_store *store, fb_function *function, const fb_frame *stack,
                           size_t depth) {
  uint64_t hash = mix(0, (uintptr_t)function);
  for (size_t i = 0; i < depth; i++)
    hash = mix(mix(hash, (uintptr_t)stack[i].caller), stack[i].caller_checksum + stack[i].call);
  fb_function key = {.original = function, .stack = stack, .depth = depth};
  fb_function *copy = fb_set_find(&store->copies, hash, is_same_copy, &key);
  if (copy)
    return copy;

  copy = fb_arena_array(&store->arena, 1, sizeof *copy);
  fb_frame *frames = fb_arena_array(&store->arena, depth, sizeof *frames);
  if (!copy || !frames || !fb_set_add(&store->copies, hash, copy))
    return NULL;
  *copy = key;
  copy->stack = memcpy(frames, stack, depth * sizeof *frames);
  copy->next_copy = function->next_copy;
  function->next_copy = copy;
  return copy;
}

fb_findings *fb_store_findings(fb_store *store, fb_sheet *sheet, uint32_t record) {
  if (!sheet->findings)
    sheet->findings =
        fb_arena_array(&store->arena, sheet->layout->table.record_count, sizeof *sheet->findings);
  return sheet->findings ? &sheet->findings[record] : NULL;
}

static bool is_same_address(const void *item, const void *key) {
  return item == key;
}

bool fb_store_source(fb_store *store, const char *source) {
  uint64_t hash = mix(0, (uintptr_t)source);
  return fb_set_find(&store->sources, hash, is_same_address, source) ||
         fb_set_add(&store->sources, hash, (void *)source);
}

int fb_by_text(const void *left, const void *right) {
  return strcmp(*(const char *const *)left, *(const char *const *)right);
}

fb_path_list fb_list_sources(fb_store *store) {
  const fb_set *set = &store->sources;
  fb_path_list list = {(const char **)fb_arena_array(&store->arena, set->count, sizeof(char *)), 0};
  for (size_t i = 0; list.paths && i < set->capacity; i++)
    if (set->slots[i].item)
      list.paths[list.count++] = set->slots[i].item;
  if (list.paths)
    qsort((void *)list.paths, list.count, sizeof(char *), fb_by_text);
  return list;
}

fb_function_list fb_join_functions(fb_function_list left, fb_function_list right, fb_arena *arena) {
  fb_function_list all = {
      (fb_function **)fb_arena_array(arena, left.count + right.count, sizeof(void *)), 0};
  for (size_t i = 0, j = 0; all.functions && (i < left.count || j < right.count);) {
    int order = i < left.count ? -1 : 1;
    if (i < left.count && j < right.count)
      order = fb_compare_identities(&left.functions[i]->identity, &right.functions[j]->identity);
    all.functions[all.count++] = order < 0 ? left.functions[i] : right.functions[j];
    i += order <= 0;
    j += order >= 0;
  }
  return all;
}

int fb_compare_name(const fb_function *function, const void *name) {
  return strcmp(function->identity.name, name);
}

fb_function_list fb_equal_range(fb_function_list list,
                                int (*compare)(const fb_function *, const void *),
                                const void *key) {
  size_t first = 0;
  for (size_t end = list.count; first < end;) {
    size_t middle = first + (end - first) / 2;
    if (compare(list.functions[middle], key) < 0)
      first = middle + 1;
    else
      end = middle;
  }
  size_t end = first;
  while (end < list.count && compare(list.functions[end], key) == 0)
    end++;
  return (fb_function_list){list.functions + first, end - first};
}

uint64_t fb_sheet_heat(const fb_sheet *sheet) {
  uint64_t heat = 0;
  for (size_t i = 0; i < sheet->layout->cell_count; i++)
    heat = fb_add_counts(heat, sheet->cells[i]);
  return heat;
}

fb_sheet *fb_sheet_in(const fb_function *function, const fb_sheet *original) {
  fb_sheet *sheet = find_counterpart(function, original);
  return sheet ? sheet : original->blank;
}

const fb_sheet *fb_hottest_sheet(const fb_function *function, fb_kind kind) {
  const fb_function *owner = function->original ? function->original : function;
  const fb_sheet *hottest = NULL;
  for (const fb_sheet *own = owner->sheets; own; own = own->next) {
    if (own->layout->table.kind != (uint32_t)kind)
      continue;
    const fb_sheet *sheet = function == owner ? own : fb_sheet_in(function, own);
    if (!hottest || fb_sheet_heat(sheet) > fb_sheet_heat(hottest))
      hottest = sheet;
  }
  return hottest;
}

uint32_t fb_gained_flags(const fb_sheet *sheet, uint32_t record) {
  if (!sheet->findings)
    return 0;
  return sheet->findings[record].flags & ~sheet->layout->table.records[record].flags;
}

bool fb_has_findings(const fb_sheet *sheet, uint32_t record) {
  return fb_gained_flags(sheet, record) ||
         (sheet->findings && sheet->findings[record].entries.count);
}

bool fb_sheet_ran(const fb_sheet *sheet) {
  for (uint32_t i = 0; sheet->findings && i < sheet->layout->table.record_count; i++)
    if (fb_has_findings(sheet, i))
      return true;
  return fb_sheet_heat(sheet) != 0;
}

bool fb_function_ran(const fb_function *function) {
  for (const fb_sheet *sheet = function->sheets; sheet && !function->invocations;
       sheet = sheet->next)
    if (fb_sheet_ran(sheet))
      return true;
  return function->invocations != 0;
}

static void free_sheet(fb_sheet *sheet) {
  for (uint32_t i = 0; sheet->findings && i < sheet->layout->table.record_count; i++)
    fb_entry_list_free(&sheet->findings[i].entries);
  if (sheet->original == sheet)
    free((void *)sheet->layout->table.records);
}

void fb_empty_copy(fb_function *copy) {
  for (; copy->sheets; copy->sheets = copy->sheets->next)
    free_sheet(copy->sheets);
  copy->invocations = 0;
}

void fb_remove_table(fb_function *function, fb_sheet *original) {
  for (fb_function *owner = function; owner; owner = owner->next_copy) {
    fb_sheet **link = &owner->sheets;
    while (*link && (*link)->original != original)
      link = &(*link)->next;
    if (*link && owner != function)
      free_sheet(*link);
    if (*link)
      *link = (*link)->next;
  }
  free_sheet(original);
}

size_t fb_sheet_count(const fb_function *function) {
  size_t count = 0;
  for (const fb_sheet *sheet = function->sheets; sheet; sheet = sheet->next)
    count++;
  return count;
}

static void free_sheets(fb_set *functions) {
  for (size_t i = 0; i < functions->capacity; i++) {
    const fb_function *function = functions->slots[i].item;
    for (fb_sheet *sheet = function ? function->sheets : NULL; sheet; sheet = sheet->next)
      free_sheet(sheet);
  }
  fb_set_free(functions);
}

fb_set_aside fb_start_trial(fb_store *store) {
  fb_set_aside earlier = {store->functions, store->copies, store->is_lean, store->phases};
  store->functions = store->copies = (fb_set){0};
  return earlier;
}

static void move_items(fb_set *to, fb_set *from) {
  for (size_t i = 0; i < from->capacity; i++)
    if (from->slots[i].item)
      fb_set_add(to, from->slots[i].hash, from->slots[i].item);
  fb_set_free(from);
}

bool fb_end_trial(fb_store *store, fb_set_aside earlier, bool keeps) {
  keeps = keeps && fb_set_reserve(&earlier.functions, store->functions.count) &&
          fb_set_reserve(&earlier.copies, store->copies.count);
  if (keeps) {
    move_items(&earlier.functions, &store->functions);
    move_items(&earlier.copies, &store->copies);
  } else {
    free_sheets(&store->copies);
    free_sheets(&store->functions);
    store->is_lean = earlier.is_lean;
    store->phases = earlier.phases;
  }
  store->functions = earlier.functions;
  store->copies = earlier.copies;
  return keeps;
}

void fb_store_clear(fb_store *store) {
  free_sheets(&store->copies);
  free_sheets(&store->functions);
  fb_set_free(&store->sources);
  fb_set_free(&store->pool.strings);
  fb_arena_reset(&store->pool.arena);
  fb_arena_reset(&store->arena);
  store->phases = 0;
  store->is_lean = false;
}

void fb_store_free(fb_store *store) {
  fb_store_clear(store);
  fb_string_pool_free(&store->pool);
  fb_arena_free(&store->arena);
}
