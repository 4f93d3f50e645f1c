#include "trace/costs.h"

#include "abi/counters_abi.h"
#include "abi/trace_abi.h"
#include "analysis/line_costs.h"
#include "support/arena.h"
#include "support/checksum.h"
#include "support/command.h"
#include "support/count.h"
#include "support/dynamic_array.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/set.h"
#include "trace/events.h"

#include <string.h>

/* ---- Sums ---- */

typedef struct {
  fb_arena arena;
  fb_set set;
} cost_table;

/* The reader interns strings and frames, so comparing their addresses is enough. */
static bool has_same_place(const void *left, const void *right) {
  return memcmp(left, right, offsetof(extra_cost, calls)) == 0;
}

static extra_cost *cost_at(cost_table *table, const fb_call_frame *place,
                           const fb_call_frame *callee) {
  static const fb_call_frame outside = {.function = "", .file = ""};
  place = place ? place : &outside;
  extra_cost key = {
      .function = place->function, .file = place->file, .callee = callee, .line = place->line};
  uint64_t hash = fb_hash(&key, offsetof(extra_cost, calls));
  extra_cost *found = fb_set_find(&table->set, hash, has_same_place, &key);
  if (!found) {
    found = checked(fb_arena_array(&table->arena, 1, sizeof *found));
    *found = key;
    checked(fb_set_add(&table->set, hash, found) ? found : NULL);
  }
  return found;
}

static int by_place(const void *left_item, const void *right_item) {
  const extra_cost *left = left_item;
  const extra_cost *right = right_item;
  int order = strcmp(left->function, right->function);
  if (!order)
    order = compare_lines(left->file, (uint32_t)left->line, right->file, (uint32_t)right->line);
  if (order || !left->callee || !right->callee)
    return order ? order : (left->callee != NULL) - (right->callee != NULL);
  order = strcmp(left->callee->function, right->callee->function);
  return order ? order : strcmp(left->callee->file, right->callee->file);
}

static void finish_costs(cost_table *table, extras *found) {
  found->costs = allocate(table->set.count, sizeof *found->costs);
  for (size_t i = 0; i < table->set.capacity; i++)
    if (table->set.slots[i].item)
      found->costs[found->cost_count++] = *(const extra_cost *)table->set.slots[i].item;
  sort_items(found->costs, found->cost_count, sizeof *found->costs, by_place);
  fb_set_free(&table->set);
  fb_arena_free(&table->arena);
}

extra_cost *extra_costs_of(const extras *found, const char *function, size_t *count) {
  size_t low = 0;
  for (size_t high = found->cost_count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (strcmp(found->costs[middle].function, function) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  for (*count = 0; low + *count < found->cost_count; ++*count)
    if (strcmp(found->costs[low + *count].function, function) != 0)
      break;
  return *count ? &found->costs[low] : NULL;
}

/* ---- Dead writes ---- */

static bool recurs_among_callers(const fb_call_frame *frame) {
  for (const fb_call_frame *outer = frame->caller; outer; outer = outer->caller)
    if (outer->function == frame->function && outer->file == frame->file)
      return true;
  return false;
}

/* Charges the bytes to the line that wrote them, and to the outermost call of each function on the
 * path. A function that was inlined into itself stands there more than once. */
static void add_path(cost_table *table, const fb_call_frame *path, int kind, uint64_t bytes) {
  for (const fb_call_frame *callee = NULL; path || callee;) {
    extra_cost *cost = cost_at(table, path, callee);
    if (!callee || !recurs_among_callers(callee))
      cost->costs[kind] = fb_add_counts(cost->costs[kind], bytes);
    callee = path;
    path = path ? path->caller : NULL;
  }
}

static void add_dead_writes(cost_table *table, const fb_dead_writes *results) {
  for (size_t i = 0; i < results->pair_count; i++) {
    add_path(table, results->pairs[i].dead, COST_DEAD, results->pairs[i].bytes);
    add_path(table, results->pairs[i].killing, COST_KILLING, results->pairs[i].bytes);
  }
}

/* ---- Traces ---- */

typedef struct {
  extra_cost *call;
  extra_cost *callee; /* The costs of the callee's first line, which count its activations. */
  uint64_t totals_before[TRACE_COSTS];
} open_call;

typedef struct {
  uint64_t totals[TRACE_COSTS];
  open_call *calls;
  size_t depth;
  size_t deepest;
} call_stack;

static void return_to(call_stack *stack, size_t depth) {
  for (; stack->depth > depth; stack->depth--) {
    const open_call *top = &stack->calls[stack->depth - 1];
    /* Under recursion, the outermost call includes the costs of those within it. */
    if (--top->callee->activations)
      continue;
    for (int i = 0; i < TRACE_COSTS; i++)
      top->call->costs[i] += stack->totals[i] - top->totals_before[i];
  }
}

/* A trace does not say which line made a call, so the caller's first line stands in. */
static void push_call(cost_table *table, call_stack *stack, const fb_event *call) {
  const fb_call_frame *callee = call->position;
  const fb_call_frame *caller = stack->depth ? stack->calls[stack->depth - 1].call->callee : NULL;
  if (stack->depth == stack->deepest)
    stack->calls = with_room(stack->calls, stack->deepest++, sizeof *stack->calls);
  open_call *top = &stack->calls[stack->depth++];
  top->call = cost_at(table, caller, callee);
  top->call->calls += !call->implied;
  top->callee = cost_at(table, callee, NULL);
  top->callee->activations++;
  memcpy(top->totals_before, stack->totals, sizeof stack->totals);
}

static bool add_trace(cost_table *table, fb_trace *trace) {
  call_stack stack = {0};
  bool failed = false;
  fb_event last = {0};
  for (const fb_event *event; (event = next_event(trace, &failed)); last = *event) {
    if (event->thread != last.thread || event->process != last.process)
      return_to(&stack, 0);
    if (event->kind == FB_EVENT_RETURN) {
      return_to(&stack, stack.depth ? stack.depth - 1 : 0);
      continue;
    }
    if (event->kind == FB_EVENT_CALL)
      push_call(table, &stack, event);
    if (event->implied)
      continue;
    int kind = event->kind == FB_EVENT_CALL   ? COST_CALLS
               : event->kind == FB_EVENT_READ ? COST_READS
                                              : COST_WRITES;
    cost_at(table, event->position, NULL)->costs[kind]++;
    stack.totals[kind]++;
  }
  return_to(&stack, 0);
  free(stack.calls);
  return !failed;
}

/* ---- Finding them ---- */

static bool are_only_traces(char **paths, int count) {
  for (int i = 0; i < count; i++)
    if (count_files(paths[i], INSTR_FILE_SUFFIX) || !count_files(paths[i], INSTR_TRACE_SUFFIX))
      return false;
  return true;
}

/* Dead writes are not part of a merged file, so they may be named beside it. */
static fb_profile *open_counts(char **paths, int count) {
  char **chosen = (char **)allocate((size_t)count, sizeof *chosen);
  int chosen_count = 0;
  for (int i = 0; i < count; i++)
    if (count_files(paths[i], INSTR_FILE_SUFFIX) || !count_files(paths[i], INSTR_DEAD_SUFFIX))
      chosen[chosen_count++] = paths[i];
  fb_profile *profile =
      chosen_count ? open_profile(chosen, chosen_count, false) : open_profile(paths, count, false);
  free((void *)chosen);
  return profile;
}

const fb_dead_writes *find_waste(const waste_kind *kind, char **paths, int count, bool is_quiet) {
  const char **chosen = (const char **)allocate((size_t)count, sizeof *chosen);
  size_t chosen_count = 0;
  for (int i = 0; i < count; i++)
    if (count_files(paths[i], INSTR_DEAD_SUFFIX))
      chosen[chosen_count++] = paths[i];
  fb_run_options options = warning_options();
  if (is_quiet)
    options.warn = NULL;
  const fb_dead_writes *results = NULL;
  fb_error error;
  fb_status status =
      chosen_count ? kind->open(chosen, chosen_count, &options, &results, &error) : FB_OK;
  /* The files may hold only other kinds. The reader has warned of any that are damaged. */
  if (status != FB_OK && status != FB_ERR_IO && !is_quiet)
    options.warn(NULL, error.message);
  free((void *)chosen);
  return results;
}

fb_profile *open_profile_and_extras(char **paths, int count, extras *found) {
  *found = (extras){0};
  cost_table table = {0};
  fb_profile *profile = NULL;
  if (are_only_traces(paths, count)) {
    fb_run_options options = warning_options();
    options.follows_fibers = true;
    fb_error error;
    if (fb_trace_open((const char *const *)paths, (size_t)count, &options, &found->trace, &error))
      fail(error.message);
    else if (add_trace(&table, found->trace))
      profile = open_profile(paths, 0, false);
  } else if ((profile = open_counts(paths, count))) {
    found->dead_writes = find_waste(&waste_kinds[DEAD_WRITES], paths, count, false);
  }
  if (found->dead_writes)
    add_dead_writes(&table, found->dead_writes);
  finish_costs(&table, found);
  return profile;
}

void close_extras(extras *found) {
  free(found->costs);
  fb_dead_writes_close(found->dead_writes);
  fb_trace_close(found->trace);
}
