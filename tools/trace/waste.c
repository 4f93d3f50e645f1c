#include "trace/waste.h"

#include "analysis/line_costs.h"
#include "analysis/places.h"
#include "support/count.h"
#include "support/dynamic_array.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

const char *const size_names[FB_WRITE_SIZES] = {"1", "2", "4", "8", "10", "16"};
const char *const object_kind_names[] = {"unknown", "global", "local", "heap"};

const waste_kind waste_kinds[WASTE_KINDS] = {
    [DEAD_WRITES] = {.title = "Dead writes",
                     .verb = "written",
                     .adjective = "dead",
                     .roles = {"dead", "killing"},
                     .keys = {"dead_writes", "bytes_written", "dead_bytes", "deadness"},
                     .open = fb_dead_writes_open},
    [SILENT_STORES] = {.title = "Silent stores",
                       .verb = "written",
                       .adjective = "silent",
                       .roles = {"earlier", "silent"},
                       .keys = {"silent_stores", "bytes_written", "silent_bytes", "share"},
                       .is_repeat = true,
                       .open = fb_silent_stores_open},
    [REDUNDANT_LOADS] = {.title = "Redundant loads",
                         .verb = "read",
                         .adjective = "redundant",
                         .roles = {"earlier", "redundant"},
                         .keys = {"redundant_loads", "bytes_read", "redundant_bytes", "share"},
                         .is_repeat = true,
                         .open = fb_redundant_loads_open}};

const fb_call_frame *wasted_access(const waste_kind *kind, const fb_dead_pair *pair) {
  static const fb_call_frame lost = {.function = "", .file = "", .field = ""};
  const fb_call_frame *access = kind->is_repeat ? pair->killing : pair->dead;
  return access ? access : &lost;
}

const fb_call_frame *allocating_frame(const fb_dead_pair *pair) {
  const fb_call_frame *frame = pair->allocation;
  while (frame && frame->caller && (frame->is_wrapper || is_library_header(frame->file)))
    frame = frame->caller;
  return frame;
}

char *object_name(const fb_dead_pair *pair) {
  if (*pair->object)
    return demangle(pair->object, false);
  if (pair->object_kind != FB_OBJECT_HEAP)
    return formatted("(%s)", pair->object_kind == FB_OBJECT_UNKNOWN ? "unknown" : "temporary");
  char *text = NULL;
  size_t size = 0;
  FILE *out = checked(open_memstream(&text, &size));
  fputs("heap block allocated", out);
  for (const fb_call_frame *frame = pair->allocation; frame; frame = frame->caller) {
    char *name = demangle(frame->function, false);
    fprintf(out, "%s %s (%s:%" PRIu32 ")", frame == pair->allocation ? " in" : ", from", name,
            frame->file, frame->line);
    free(name);
  }
  return checked(fclose(out) == 0 ? text : NULL);
}

/* ---- Groups ---- */

typedef struct {
  const waste_kind *kind;
  grouping rule;
  size_t depth;
} criterion;

static int compare_names(const char *left, const char *right) {
  return left == right ? 0 : strcmp(left, right);
}

static int compare_frame_lines(const fb_call_frame *left, const fb_call_frame *right) {
  return compare_lines(left->file, left->line, right->file, right->line);
}

static int compare_accesses(const fb_call_frame *left, const fb_call_frame *right) {
  int order = compare_frame_lines(left, right);
  if (!order)
    order = fb_compare_numbers(left->column, right->column);
  if (!order)
    order = fb_compare_numbers(left->occurrence, right->occurrence);
  return order ? order : compare_names(left->field, right->field);
}

int compare_fields(const fb_call_frame *left, const fb_call_frame *right) {
  int order = compare_names(left->function, right->function);
  if (!order)
    order = compare_names(left->field, right->field);
  return order ? order : compare_names(basename(left->file), basename(right->file));
}

static int compare_paths(const fb_call_frame *left, const fb_call_frame *right, size_t depth) {
  for (; depth && left && right; depth--, left = left->caller, right = right->caller) {
    int order = compare_accesses(left, right);
    if (order || (order = compare_names(left->function, right->function)))
      return order;
  }
  return depth ? (left != NULL) - (right != NULL) : 0;
}

static int compare_pairs(const void *left_item, const void *right_item, void *context) {
  const criterion *by = context;
  const fb_dead_pair *left = *(const fb_dead_pair *const *)left_item;
  const fb_dead_pair *right = *(const fb_dead_pair *const *)right_item;
  static int (*const comparisons[])(const fb_call_frame *, const fb_call_frame *) = {
      [BY_LINE] = compare_frame_lines, [BY_ACCESS] = compare_accesses, [BY_FIELD] = compare_fields};
  if (by->rule != BY_PATHS)
    return comparisons[by->rule](wasted_access(by->kind, left), wasted_access(by->kind, right));
  int order = compare_paths(left->dead, right->dead, by->depth);
  if (!order)
    order = compare_paths(left->killing, right->killing, by->depth);
  if (!order)
    order = fb_compare_numbers(left->object_kind, right->object_kind);
  if (!order)
    order = compare_names(left->object, right->object);
  return order ? order : compare_paths(allocating_frame(left), allocating_frame(right), by->depth);
}

/* The reader ranks the pairs, so their addresses settle ties. */
static int largest_first(const void *left_item, const void *right_item) {
  const pair_group *left = left_item;
  const pair_group *right = right_item;
  int order = fb_compare_numbers(right->bytes, left->bytes);
  return order ? order : (left->largest > right->largest) - (left->largest < right->largest);
}

pair_group all_pairs(const fb_dead_writes *results) {
  pair_group all = {(const fb_dead_pair **)allocate(results->pair_count, sizeof *all.pairs),
                    results->pair_count, results->dead_bytes, results->pairs};
  for (size_t i = 0; i < all.count; i++)
    all.pairs[i] = &results->pairs[i];
  return all;
}

group_list split_group(const waste_kind *kind, pair_group whole, grouping rule, size_t depth) {
  criterion by = {kind, rule, depth};
  qsort_r((void *)whole.pairs, whole.count, sizeof *whole.pairs, compare_pairs, &by);
  group_list parts = {0};
  for (size_t i = 0; i < whole.count; i++) {
    const fb_dead_pair **next = &whole.pairs[i];
    if (!i || compare_pairs((const void *)(next - 1), (const void *)next, &by))
      APPENDED(parts.groups, parts.count) = (pair_group){next, 0, 0, *next};
    pair_group *last = &parts.groups[parts.count - 1];
    last->count++;
    last->bytes = fb_add_counts(last->bytes, (*next)->bytes);
    if (*next < last->largest)
      last->largest = *next;
  }
  sort_items(parts.groups, parts.count, sizeof *parts.groups, largest_first);
  return parts;
}
