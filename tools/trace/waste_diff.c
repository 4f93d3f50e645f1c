#include "trace/waste_diff.h"

#include "abi/trace_abi.h"
#include "support/command.h"
#include "support/count.h"
#include "support/dynamic_array.h"
#include "support/messages.h"
#include "support/statistics.h"
#include "trace/events.h"
#include "trace/waste_json.h"
#include "trace/waste_text.h"

#include <inttypes.h>

typedef struct {
  const fb_call_frame *access; /* As B has it, if it does. */
  uint64_t bytes[2];
  bool is_of_b;
} change;

typedef struct {
  change *changes;
  size_t count;
} change_list;

/* A run seldom has every kind, so it is a failure only if it has none. */
static bool open_side(const char *path, int side, waste_diff *diff) {
  fb_run_options options = warning_options();
  fb_error error;
  bool has_any = false;
  /* The error that remains is that of the first kind, the most common one. */
  for (int kind = WASTE_KINDS; kind--;)
    has_any |=
        waste_kinds[kind].open(&path, 1, &options, &diff->results[kind][side], &error) == FB_OK;
  return has_any || !fail(error.message);
}

bool open_waste_diff(char *const paths[2], waste_diff *diff) {
  *diff = (waste_diff){0};
  if (!count_files(paths[0], INSTR_DEAD_SUFFIX) || !count_files(paths[1], INSTR_DEAD_SUFFIX))
    return true;
  if (!open_side(paths[0], 0, diff) || !open_side(paths[1], 1, diff))
    return false;
  for (int kind = 0; kind < WASTE_KINDS; kind++)
    diff->has_any |= diff->results[kind][0] && diff->results[kind][1];
  return true;
}

void close_waste_diff(waste_diff *diff) {
  for (int kind = 0; kind < WASTE_KINDS; kind++)
    for (int side = 0; side < 2; side++)
      fb_dead_writes_close(diff->results[kind][side]);
}

static uint64_t size_of_change(const change *item) {
  const uint64_t *bytes = item->bytes;
  return bytes[0] > bytes[1] ? bytes[0] - bytes[1] : bytes[1] - bytes[0];
}

static int by_field_and_side(const void *left_item, const void *right_item) {
  const change *left = left_item;
  const change *right = right_item;
  int order = compare_fields(left->access, right->access);
  return order ? order : left->is_of_b - right->is_of_b;
}

static int largest_change_first(const void *left, const void *right) {
  int order = fb_compare_numbers(size_of_change(right), size_of_change(left));
  return order ? order : by_field_and_side(left, right);
}

static change_list list_changes(const waste_diff *diff, int kind, size_t top) {
  change_list list = {0};
  for (int side = 0; side < 2; side++) {
    pair_group all = all_pairs(diff->results[kind][side]);
    group_list fields = split_group(&waste_kinds[kind], all, BY_FIELD, 0);
    for (size_t i = 0; i < fields.count; i++) {
      change added = {wasted_access(&waste_kinds[kind], fields.groups[i].largest), {0}, side};
      added.bytes[side] = fields.groups[i].bytes;
      APPENDED(list.changes, list.count) = added;
    }
    free(fields.groups);
    free((void *)all.pairs);
  }
  sort_items(list.changes, list.count, sizeof *list.changes, by_field_and_side);
  for (size_t i = 1; i < list.count; i++)
    if (compare_fields(list.changes[i - 1].access, list.changes[i].access) == 0) {
      list.changes[i].bytes[0] = list.changes[i - 1].bytes[0];
      list.changes[i - 1].bytes[0] = 0;
    }
  sort_items(list.changes, list.count, sizeof *list.changes, largest_change_first);
  while (list.count &&
         ((top && list.count > top) || !size_of_change(&list.changes[list.count - 1])))
    list.count--;
  return list;
}

void print_waste_diff(const waste_diff *diff, size_t top) {
  for (int kind = 0; kind < WASTE_KINDS; kind++) {
    const fb_dead_writes *const *results = diff->results[kind];
    if (!results[0] || !results[1])
      continue;
    printf("\n%s", waste_kinds[kind].title);
    for (int side = 0; side < 2; side++)
      printf("%s %" PRIu64 " bytes (%.2f%%) in %c", side ? "," : ":", results[side]->dead_bytes,
             percent(results[side]->dead_bytes, results[side]->bytes_written), 'A' + side);
    putchar('\n');
    change_list list = list_changes(diff, kind, top);
    if (list.count)
      printf("%14s %13s\n", "in A", "in B");
    for (size_t i = 0; i < list.count; i++) {
      printf("%14" PRIu64 " %13" PRIu64 "  ", list.changes[i].bytes[0], list.changes[i].bytes[1]);
      print_frame(list.changes[i].access);
    }
    free(list.changes);
  }
}

void write_waste_diff(json_writer *json, const waste_diff *diff, size_t top) {
  for (int kind = 0; kind < WASTE_KINDS; kind++) {
    const fb_dead_writes *const *results = diff->results[kind];
    if (!results[0] || !results[1])
      continue;
    write_open(json, waste_kinds[kind].keys.kind, '{');
    for (int side = 0; side < 2; side++) {
      write_open(json, side ? "b" : "a", '{');
      write_waste_totals(json, &waste_kinds[kind], results[side]);
      write_close(json, '}');
    }
    write_open(json, "changes", '[');
    change_list list = list_changes(diff, kind, top);
    for (size_t i = 0; i < list.count; i++) {
      write_break(json);
      write_open(json, NULL, '{');
      write_frame(json, list.changes[i].access);
      write_unsigned(json, "a", list.changes[i].bytes[0]);
      write_unsigned(json, "b", list.changes[i].bytes[1]);
      write_close(json, '}');
    }
    free(list.changes);
    write_close(json, ']');
    write_close(json, '}');
  }
}
