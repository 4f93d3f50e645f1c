/* All sums are linear, so each module's share of a count is gathered as a signed `pending` number.
 * Only the total is clamped at 0, because a function that was running when the counters were read
 * can leave one of its copies at -1 and another at 1. */
#include "tally/solve_counts.h"

#include "support/count.h"
#include "tally/solve_heap.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  fb_store *store;
  uint64_t weight;
  fb_build_module *module;
  fb_function *pending; /* The functions and copies that have pending counts. */
  fb_buffer body_terms;
  fb_buffer copy_terms;
  fb_buffer stack;
} solver;

static bool is_regions(const fb_table *table) {
  return table->kind == FB_REGIONS && table->record_count == 1;
}

/* Clang counts a static function from a header once for each source file, where we have one sum.
 * So its counters go to a PU of their own, which has no inlined copies. */
static fb_sheet *bind_regions(fb_store *store, const char *name, fb_layout layout,
                              fb_binding *binding) {
  fb_identity identity = {.name = name,
                          .position = layout.table.records->position,
                          .checksum = layout.table.shape,
                          .flags = FB_FUNCTION_REGIONS};
  layout.table.shape = 0;
  if (!binding->regions)
    binding->regions = fb_store_function(store, &identity);
  return binding->regions ? fb_store_sheet(store, binding->regions, &layout) : NULL;
}

static bool bind_function(fb_build *build, fb_store *store, const fb_decoded_function *source,
                          fb_binding *binding) {
  binding->function = fb_store_function(store, &source->identity);
  binding->sheets = (fb_sheet **)fb_arena_array(&build->arena, source->table_count, sizeof(void *));
  binding->terms = fb_arena_array(&build->arena, fb_term_count(&source->sums), sizeof(uint64_t));
  if (!binding->function || !binding->sheets || !binding->terms)
    return false;
  for (uint32_t i = 0; i < source->table_count; i++) {
    const fb_layout *layout = &source->tables[i].layout;
    binding->sheets[i] = is_regions(&layout->table)
                             ? bind_regions(store, source->identity.name, *layout, binding)
                             : fb_store_sheet(store, binding->function, layout);
    if (!binding->sheets[i])
      return false;
  }
  return true;
}

static bool bind_module(fb_build *build, fb_store *store, fb_build_module *module) {
  const fb_decoded_module *table = &module->table;
  size_t copy_count = 0;
  for (uint32_t i = 0; i < table->body_count; i++)
    copy_count += table->bodies[i].copy_count;
  module->copies = (fb_function **)fb_arena_array(&build->arena, copy_count, sizeof(void *));
  module->bindings = fb_arena_array(&build->arena, table->function_count, sizeof(fb_binding));
  if (!module->copies || !module->bindings)
    return false;
  for (uint32_t i = 0; i < table->function_count; i++)
    if (!bind_function(build, store, &table->functions[i], &module->bindings[i]))
      return false;
  return fb_is_heap_module(module) || fb_store_source(store, table->source);
}

bool fb_build_bind(fb_build *build, fb_store *store) {
  for (uint32_t i = 0; !build->is_bound && i < build->module_count; i++)
    if (!bind_module(build, store, &build->modules[i]))
      return false;
  build->is_bound = true;
  return true;
}

static uint64_t *zeroed_terms(fb_buffer *buffer, const fb_sums *sums) {
  size_t size = fb_term_count(sums) * sizeof(uint64_t);
  buffer->size = 0;
  void *terms = fb_buffer_extend(buffer, size);
  return terms ? memset(terms, 0, size) : NULL;
}

static void evaluate(const fb_sums *sums, uint64_t *terms) {
  const int32_t *operand = sums->operands;
  uint64_t *results = terms + 1 + sums->input_count;
  for (uint32_t i = 0; i < sums->sum_count; i++) {
    uint64_t sum = 0;
    for (const int32_t *end = operand + sums->operand_counts[i]; operand < end; operand++) {
      uint64_t term = terms[*operand < 0 ? -*operand : *operand];
      sum += *operand < 0 ? -term : term;
    }
    results[i] = sum;
  }
}

static void mark_pending(solver *state, fb_function *function) {
  if (function->is_pending)
    return;
  function->is_pending = true;
  function->next_pending = state->pending;
  state->pending = function;
}

/* Evaluates the sums of source function `index` from the slots in `terms`, and adds the results to
 * that function or to one of its inlined copies. */
static bool add_slots(solver *state, uint32_t index, uint64_t *terms, fb_function *function) {
  const fb_decoded_function *source = &state->module->table.functions[index];
  evaluate(&source->sums, terms);
  mark_pending(state, function);
  function->pending_invocations += terms[source->invocations];
  fb_function *regions = function->original ? NULL : state->module->bindings[index].regions;
  if (regions) {
    mark_pending(state, regions);
    regions->pending_invocations += terms[source->invocations];
  }
  for (uint32_t i = 0; i < source->table_count; i++) {
    const fb_decoded_table *table = &source->tables[i];
    if (function->original && is_regions(&table->layout.table))
      continue;
    size_t cell_count = table->layout.cell_count;
    fb_sheet *original = state->module->bindings[index].sheets[i];
    fb_sheet *sheet = fb_store_sheet_like(state->store, function, original);
    if (!sheet)
      return false;
    if (!sheet->pending)
      sheet->pending = fb_arena_array(&state->store->arena, cell_count, sizeof(uint64_t));
    if (!sheet->pending)
      return false;
    for (size_t j = 0; j < cell_count; j++)
      sheet->pending[j] += terms[table->terms[j]];
  }
  return true;
}

static bool add_entry(const solver *state, fb_findings *findings, fb_entry entry) {
  entry.count = fb_scale_count(entry.count, state->weight);
  findings->pending_total = fb_add_counts(findings->pending_total, entry.count);
  return fb_entry_list_add(&findings->entries, &entry);
}

static bool feed_record(solver *state, const fb_record_feed *feed, fb_sheet *sheet) {
  const fb_build_module *module = state->module;
  const fb_entry_list *cells = NULL;
  fb_entry constant = feed->constant;
  if (feed->kind == FB_FEED_VALUE_TABLE)
    cells = &module->accepted.cell_tables[feed->source];
  else if (feed->kind == FB_FEED_TARGET_TABLE)
    cells = &module->accepted.cell_tables[(size_t)module->value_table_count + feed->source];
  else
    constant.count = fb_clamp(((const uint64_t *)state->body_terms.bytes)[feed->source]);
  if (cells ? !cells->count : !constant.count)
    return true;

  fb_findings *findings = fb_store_findings(state->store, sheet, feed->record);
  if (!findings)
    return false;
  if (feed->kind == FB_FEED_ESTIMATE) {
    findings->flags |= FB_RECORD_ESTIMATED;
    return true;
  }
  for (size_t i = 0; cells && i < cells->count; i++)
    if (!add_entry(state, findings, cells->entries[i]))
      return false;
  return cells || add_entry(state, findings, constant);
}

static bool feed_records(solver *state, const fb_body_copy *copy, fb_function *function) {
  fb_sheet **originals = state->module->bindings[copy->function].sheets;
  mark_pending(state, function);
  for (uint32_t i = 0; i < copy->record_feed_count; i++) {
    const fb_record_feed *feed = &copy->record_feeds[i];
    if (function->original && is_regions(&originals[feed->table]->layout->table))
      continue;
    fb_sheet *sheet = fb_store_sheet_like(state->store, function, originals[feed->table]);
    if (!sheet || !feed_record(state, feed, sheet))
      return false;
  }
  return true;
}

/* Returns whether anything was added to any slot. */
static bool feed_slots(const solver *state, const fb_body_copy *copy, uint64_t *terms) {
  const uint64_t *body_terms = (const uint64_t *)state->body_terms.bytes;
  uint64_t any = 0;
  for (uint32_t i = 0; i < copy->slot_feed_count; i++) {
    uint64_t count = body_terms[copy->slot_feeds[i].term];
    terms[1 + copy->slot_feeds[i].slot] += count;
    any |= count;
  }
  return any != 0;
}

static fb_function *find_copy(solver *state, const fb_body_copy *copy) {
  state->stack.size = 0;
  fb_frame *stack = (fb_frame *)fb_buffer_extend(&state->stack, copy->depth * sizeof *stack);
  if (!stack)
    return NULL;
  for (uint32_t i = 0; i < copy->depth; i++) {
    const fb_identity *caller = &state->module->table.functions[copy->stack[i].function].identity;
    stack[i] = (fb_frame){caller->name, caller->checksum, copy->stack[i].call};
  }
  fb_function *function = state->module->bindings[copy->function].function;
  return fb_store_copy(state->store, function, stack, copy->depth);
}

static bool solve_copy(solver *state, const fb_body_copy *copy, fb_function **own) {
  fb_binding *binding = &state->module->bindings[copy->function];
  bool ran = feed_slots(state, copy, binding->terms);
  binding->ran |= ran;
  if (copy->record_feed_count && !feed_records(state, copy, binding->function))
    return false;
  if (!ran || !copy->depth || !state->store->keeps_copies)
    return true;

  if (!*own)
    *own = find_copy(state, copy);
  const fb_sums *sums = &state->module->table.functions[copy->function].sums;
  uint64_t *terms = zeroed_terms(&state->copy_terms, sums);
  if (!*own || !terms)
    return false;
  feed_slots(state, copy, terms);
  return add_slots(state, copy->function, terms, *own) && feed_records(state, copy, *own);
}

static bool solve_body(solver *state, const fb_body *body, fb_function **copies) {
  const uint64_t *counters = state->module->accepted.counters + body->first_counter;
  uint64_t any = 0;
  for (uint32_t i = 0; i < body->sums.input_count; i++)
    any |= counters[i];
  if (!any)
    return true;
  uint64_t *terms = zeroed_terms(&state->body_terms, &body->sums);
  if (!terms)
    return false;
  memcpy(terms + 1, counters, body->sums.input_count * sizeof *terms);
  evaluate(&body->sums, terms);
  for (uint32_t i = 0; i < body->copy_count; i++)
    if (!solve_copy(state, &body->copies[i], &copies[i]))
      return false;
  return true;
}

static bool solve_module(solver *state) {
  const fb_decoded_module *table = &state->module->table;
  fb_function **copies = state->module->copies;
  for (uint32_t i = 0; i < table->body_count; copies += table->bodies[i++].copy_count)
    if (!solve_body(state, &table->bodies[i], copies))
      return false;
  for (uint32_t i = 0; i < table->function_count; i++) {
    fb_binding *binding = &state->module->bindings[i];
    if (!binding->ran)
      continue;
    if (!add_slots(state, i, binding->terms, binding->function))
      return false;
    memset(binding->terms + 1, 0, table->functions[i].sums.input_count * sizeof(uint64_t));
    binding->ran = false;
  }
  return true;
}

static uint64_t weighed(uint64_t sum, uint64_t weight) {
  return fb_scale_count(fb_clamp(sum), weight);
}

/* A process can be killed after it has counted a value but before it has counted the site's total.
 * The total is then raised to the sum of the values. */
static void raise_totals(fb_sheet *sheet, uint64_t weight) {
  for (uint32_t i = 0; i < sheet->layout->table.record_count; i++) {
    uint64_t counted = sheet->pending ? weighed(sheet->pending[i], weight) : 0;
    uint64_t found = sheet->findings[i].pending_total;
    if (found > counted)
      sheet->cells[i] = fb_add_counts(sheet->cells[i], found - counted);
    sheet->findings[i].pending_total = 0;
  }
}

static void commit(fb_function *function, uint64_t weight) {
  function->invocations =
      fb_add_counts(function->invocations, weighed(function->pending_invocations, weight));
  function->pending_invocations = 0;
  function->is_pending = false;
  for (fb_sheet *sheet = function->sheets; sheet; sheet = sheet->next) {
    if (sheet->findings && fb_has_total(sheet->layout->table.kind))
      raise_totals(sheet, weight);
    size_t cell_count = sheet->pending ? sheet->layout->cell_count : 0;
    for (size_t i = 0; i < cell_count; i++) {
      sheet->cells[i] = fb_add_counts(sheet->cells[i], weighed(sheet->pending[i], weight));
      sheet->pending[i] = 0;
    }
  }
}

static void empty_words(const fb_build_module *module, fb_words *words) {
  memset(words->counters, 0, module->counter_count * sizeof *words->counters);
  for (size_t i = 0; i < module->cell_table_count; i++)
    words->cell_tables[i].count = words->cell_tables[i].sorted = 0;
}

bool fb_build_solve(fb_build *build, fb_store *store) {
  if (!build->magnitude)
    return true;
  build->magnitude = 0;
  solver state = {.store = store, .weight = build->weight};
  bool solved = true;
  for (uint32_t i = 0; solved && i < build->module_count; i++) {
    state.module = &build->modules[i];
    solved = fb_is_heap_module(state.module) ? fb_solve_heap(build, state.module, store)
                                             : solve_module(&state);
    empty_words(state.module, &state.module->accepted);
  }
  for (fb_function *function = state.pending; function; function = function->next_pending)
    commit(function, build->weight);
  fb_buffer_free(&state.body_terms);
  fb_buffer_free(&state.copy_terms);
  fb_buffer_free(&state.stack);
  return solved;
}

static bool allocate_words(fb_build *build, const fb_build_module *module, fb_words *words) {
  words->counters = fb_arena_array(&build->arena, module->counter_count, sizeof(uint64_t));
  words->cell_tables =
      fb_arena_array(&build->arena, module->cell_table_count, sizeof(fb_entry_list));
  return words->counters && words->cell_tables;
}

static void mark_count(fb_build_module *module, const fb_body *body, uint32_t term) {
  if (term && term <= body->sums.input_count)
    module->masks[body->first_counter + term - 1] = UINT64_MAX;
}

static void mark_counts(fb_build_module *module, const fb_body *body) {
  const int32_t *operand = body->sums.operands;
  for (uint32_t i = 0; i < body->sums.sum_count; i++)
    for (uint32_t j = 0; j < body->sums.operand_counts[i]; j++)
      mark_count(module, body, (uint32_t)abs(*operand++));
  for (const fb_body_copy *copy = body->copies; copy < body->copies + body->copy_count; copy++) {
    for (uint32_t i = 0; i < copy->slot_feed_count; i++)
      mark_count(module, body, copy->slot_feeds[i].term);
    for (uint32_t i = 0; i < copy->record_feed_count; i++)
      if (copy->record_feeds[i].kind >= FB_FEED_CONSTANT)
        mark_count(module, body, copy->record_feeds[i].source);
  }
}

/* Finds out which counters hold counts. Samplers keep their state among the counters, addresses
 * included, and no term uses those words. */
static bool make_masks(fb_build *build, fb_build_module *module) {
  module->masks = fb_arena_array(&build->arena, module->counter_count, sizeof *module->masks);
  if (module->masks && module->is_declared)
    memset(module->masks, UINT8_MAX, module->counter_count * sizeof *module->masks);
  if (module->masks && fb_is_heap_module(module))
    memset(module->masks, UINT8_MAX, offsetof(struct instr_heap, countdown));
  for (uint32_t i = 0; module->masks && i < module->table.body_count; i++)
    mark_counts(module, &module->table.bodies[i]);
  return module->masks != NULL;
}

bool fb_build_start_offer(fb_build *build, fb_build_module *module) {
  if (!module->offered.counters) {
    module->stamps = fb_arena_array(&build->arena, module->table.body_count, sizeof(uint64_t));
    return module->stamps && make_masks(build, module) &&
           allocate_words(build, module, &module->offered) &&
           allocate_words(build, module, &module->accepted);
  }
  empty_words(module, &module->offered);
  memset(module->stamps, 0, module->table.body_count * sizeof *module->stamps);
  return true;
}

void fb_build_offer_stamps(fb_build_module *module, const uint64_t *counters) {
  uint32_t end = 0;
  for (uint32_t i = 0; i < module->table.body_count; i++) {
    const fb_body *body = &module->table.bodies[i];
    if (body->first_counter > end && body->copy_count)
      module->stamps[i] = fb_earlier_stamp(module->stamps[i], counters[body->first_counter - 1]);
    end = body->first_counter + body->sums.input_count;
  }
}

static void accept_stamps(const fb_build_module *module) {
  for (uint32_t i = 0; i < module->table.body_count; i++) {
    if (!module->stamps[i])
      continue;
    fb_function *function = module->bindings[module->table.bodies[i].copies->function].function;
    function->first_run = fb_earlier_stamp(function->first_run, module->stamps[i]);
  }
}

static uint64_t offered_magnitude(const fb_build *build) {
  uint64_t magnitude = 0;
  for (uint32_t i = 0; i < build->module_count; i++) {
    const uint64_t *counters = build->modules[i].offered.counters;
    for (uint32_t j = 0; j < build->modules[i].counter_count; j++)
      magnitude = fb_add_counts(magnitude, counters[j] > INT64_MAX ? -counters[j] : counters[j]);
  }
  return magnitude;
}

static bool accept_module(fb_build_module *module) {
  accept_stamps(module);
  for (uint32_t i = 0; i < module->counter_count; i++)
    module->accepted.counters[i] += module->offered.counters[i];
  for (size_t i = 0; i < module->cell_table_count; i++) {
    const fb_entry_list *cells = &module->offered.cell_tables[i];
    /* A target without a name gets no entry, but still counts in its site's total. */
    for (size_t j = 0; j < cells->count; j++)
      if (cells->entries[j].name &&
          !fb_entry_list_add(&module->accepted.cell_tables[i], &cells->entries[j]))
        return false;
  }
  return true;
}

bool fb_build_accept(fb_build *build, fb_store *store, uint64_t weight) {
  /* The store's sums saturate but the signed sums here wrap, so they are solved long before they
   * could overflow. */
  const uint64_t safe_magnitude = UINT64_C(1) << 56;
  uint64_t magnitude = offered_magnitude(build);
  if (!magnitude || !weight)
    return true;
  bool joins =
      weight == build->weight && fb_add_counts(build->magnitude, magnitude) <= safe_magnitude;
  if (!joins && !fb_build_solve(build, store))
    return false;
  build->weight = weight;
  build->magnitude += magnitude;
  for (uint32_t i = 0; i < build->module_count; i++)
    if (!accept_module(&build->modules[i]))
      return false;
  return true;
}

static void free_words(const fb_build_module *module, fb_words *words) {
  for (size_t i = 0; words->cell_tables && i < module->cell_table_count; i++)
    fb_entry_list_free(&words->cell_tables[i]);
}

void fb_build_free(fb_build *build) {
  for (uint32_t i = 0; i < build->module_count; i++) {
    free_words(&build->modules[i], &build->modules[i].offered);
    free_words(&build->modules[i], &build->modules[i].accepted);
  }
  fb_arena_free(&build->arena);
  *build = (fb_build){0};
}
