#include "tally/solve_heap.h"

#include "model/heap.h"
#include "support/checksum.h"
#include "support/count.h"

#include <string.h>

/* Inlining can make many frames of one site. Those beyond this number are left out. */
enum { MOST_FRAMES = 64 };

/* Where a site is. `copy` is NULL if no module table describes it. */
typedef struct {
  const fb_decoded_module *module;
  const fb_body_copy *copy;
  uint32_t call;
} call_site;

typedef struct {
  uint32_t shorter; /* The number of the context that this one extends by `site`. */
  const call_site *site;
} context_link;

typedef struct {
  fb_store *store;
  uint64_t weight;
  fb_arena arena;
  fb_set sites; /* By number, as are the next two. */
  fb_set links;
  fb_set findings; /* The figures of each context in the store. */
} heap_solver;

typedef struct {
  fb_record frames[MOST_FRAMES];
  uint32_t count;
  uint64_t hash;
  const char *allocator;
} frame_list;

uint64_t fb_site_function(const fb_identity *identity) {
  const uint64_t parts[] = {fb_hash(identity->name, strlen(identity->name)),
                            fb_hash(identity->position.file, strlen(identity->position.file)),
                            identity->checksum, identity->unit};
  return fb_hash(parts, sizeof parts);
}

static const fb_table *calls_of(const fb_decoded_function *function) {
  static const fb_table none = {0};
  for (uint32_t i = 0; i < function->table_count; i++)
    if (function->tables[i].layout.table.kind == FB_CALL)
      return &function->tables[i].layout.table;
  return &none;
}

/* Returns the item with this number, which is added as zeros if it is new. */
static void *item_in(heap_solver *state, fb_set *set, uint32_t number, size_t size) {
  void *item = fb_set_find(set, number, NULL, NULL);
  if (item)
    return item;
  item = fb_arena_array(&state->arena, 1, size);
  return item && fb_set_add(set, number, item) ? item : NULL;
}

static bool add_link(heap_solver *state, uint64_t key) {
  call_site *site = item_in(state, &state->sites, (uint32_t)key, sizeof *site);
  context_link *link = item_in(state, &state->links, instr_heap_number(key), sizeof *link);
  if (link)
    *link = (context_link){(uint32_t)(key >> 32), site};
  return site && link;
}

static void find_sites_in_copy(heap_solver *state, const fb_decoded_module *module,
                               const fb_body_copy *copy, const uint64_t *hashes) {
  uint32_t call_count = calls_of(&module->functions[copy->function])->record_count;
  for (uint32_t call = 0; call < call_count && copy->depth < MOST_FRAMES; call++) {
    uint64_t hash = instr_site_step(0, hashes[copy->function], call);
    for (uint32_t i = 0; i < copy->depth; i++)
      hash = instr_site_step(hash, hashes[copy->stack[i].function], copy->stack[i].call);
    call_site *site = fb_set_find(&state->sites, instr_heap_number(hash), NULL, NULL);
    if (site)
      *site = (call_site){module, copy, call};
  }
}

/* Works out the number of every call in the module, to find those that the contexts name. */
static bool find_sites(heap_solver *state, const fb_decoded_module *module) {
  uint64_t *hashes = fb_arena_array(&state->arena, module->function_count, sizeof *hashes);
  if (!hashes)
    return false;
  for (uint32_t i = 0; i < module->function_count; i++)
    hashes[i] = fb_site_function(&module->functions[i].identity);
  for (uint32_t i = 0; i < module->body_count; i++)
    for (uint32_t j = 0; j < module->bodies[i].copy_count; j++)
      find_sites_in_copy(state, module, &module->bodies[i].copies[j], hashes);
  return true;
}

static void add_frame(frame_list *list, const fb_decoded_function *function, uint32_t call) {
  const fb_table *calls = calls_of(function);
  if (call >= calls->record_count || list->count == MOST_FRAMES)
    return;
  if (!list->count)
    list->allocator = calls->records[call].name;
  list->frames[list->count++] =
      (fb_record){.name = function->identity.name, .position = calls->records[call].position};
  list->hash = instr_site_step(list->hash, fb_site_function(&function->identity), call);
}

static void list_frames(const heap_solver *state, uint32_t context, frame_list *list) {
  const call_site *sites[INSTR_CONTEXT_DEPTH];
  size_t depth = 0;
  for (const context_link *link;
       depth < INSTR_CONTEXT_DEPTH && (link = fb_set_find(&state->links, context, NULL, NULL));
       context = link->shorter)
    sites[depth++] = link->site;
  while (depth) {
    const call_site *site = sites[--depth];
    if (!site->copy)
      continue;
    const fb_decoded_function *functions = site->module->functions;
    add_frame(list, &functions[site->copy->function], site->call);
    for (uint32_t i = 0; i < site->copy->depth; i++)
      add_frame(list, &functions[site->copy->stack[i].function], site->copy->stack[i].call);
  }
}

/* Returns the figures of the context with these frames. An empty list with the hash 0 stands for
 * the totals. */
static fb_findings *store_context(fb_store *store, const frame_list *list) {
  const fb_identity identity = {.name = fb_intern(&store->pool, FB_HEAP_NAME),
                                .position.file = fb_no_text,
                                .checksum = list->hash,
                                .flags = FB_FUNCTION_HEAP};
  const fb_record record = {
      .name = list->allocator, .position.file = fb_no_text, .flags = FB_RECORD_OPEN};
  const fb_layout frames = {{FB_HEAP_FRAMES, list->count, 0, list->frames}, 0};
  const fb_layout figures = {{FB_HEAP_FIGURES, 1, 0, &record}, 0};
  fb_function *function = identity.name ? fb_store_function(store, &identity) : NULL;
  if (!function || (list->count && !fb_store_sheet(store, function, &frames)))
    return NULL;
  fb_sheet *sheet = fb_store_sheet(store, function, &figures);
  return sheet ? fb_store_findings(store, sheet, 0) : NULL;
}

static bool add_figure(const heap_solver *state, fb_findings *figures, uint64_t key,
                       uint64_t count) {
  const fb_entry entry = {(uint32_t)key, fb_no_text, fb_no_text,
                          fb_scale_count(count, state->weight)};
  return figures && (!count || fb_entry_list_add(&figures->entries, &entry));
}

static fb_findings *figures_of(heap_solver *state, uint32_t context) {
  fb_findings *figures = fb_set_find(&state->findings, context, NULL, NULL);
  if (figures)
    return figures;
  frame_list list = {.hash = 1, .allocator = fb_no_text};
  list_frames(state, context, &list);
  figures = store_context(state->store, &list);
  return figures && fb_set_add(&state->findings, context, figures) ? figures : NULL;
}

static bool add_figures(heap_solver *state, const fb_words *words) {
  fb_findings *totals = store_context(state->store, &(frame_list){.allocator = fb_no_text});
  bool added = true;
  for (unsigned i = 0; added && i <= FB_FIGURE_SAMPLES - FB_FIGURE_ALLOCATIONS; i++)
    added = add_figure(state, totals, instr_figure_key(0, FB_FIGURE_ALLOCATIONS + i, 0),
                       fb_clamp(words->counters[i]));
  for (size_t i = INSTR_CONTEXT_TABLES; i < INSTR_HEAP_TABLES; i++) {
    const fb_entry_list *table = &words->cell_tables[i];
    for (size_t j = 0; added && j < table->count; j++) {
      uint64_t key = (uint64_t)table->entries[j].value;
      bool is_total = instr_figure_of(key) == INSTR_FIGURE_TOTAL_PEAK;
      added = add_figure(state, is_total ? totals : figures_of(state, (uint32_t)(key >> 32)), key,
                         table->entries[j].count);
    }
  }
  return added;
}

bool fb_solve_heap(const fb_build *build, const fb_build_module *module, fb_store *store) {
  const fb_words *words = &module->accepted;
  if (!fb_clamp(words->counters[0]))
    return true;
  heap_solver state = {.store = store, .weight = build->weight};
  bool solved = true;
  for (size_t i = 0; i < INSTR_CONTEXT_TABLES; i++)
    for (size_t j = 0; solved && j < words->cell_tables[i].count; j++)
      solved = add_link(&state, (uint64_t)words->cell_tables[i].entries[j].value);
  for (uint32_t i = 0; solved && i < build->module_count; i++)
    solved = find_sites(&state, &build->modules[i].table);
  solved = solved && add_figures(&state, words);
  fb_set_free(&state.sites);
  fb_set_free(&state.links);
  fb_set_free(&state.findings);
  fb_arena_free(&state.arena);
  return solved;
}
