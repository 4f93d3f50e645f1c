/* One call or loop draws many remarks: one for each inlined copy and for each attempt, first in its
 * compilation and then again in the link. */
#include "report/decisions.h"

#include "support/count.h"
#include "support/dynamic_array.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

static int by_site(const void *left_item, const void *right_item) {
  const decision *left = left_item;
  const decision *right = right_item;
  int order =
      compare_lines(left->where.file, left->where.line, right->where.file, right->where.line);
  order = order ? order : fb_compare_numbers(left->column, right->column);
  order = order ? order : fb_compare_numbers(left->by, right->by);
  return order ? order : strcmp(left->subject, right->subject);
}

/* The last word on a site comes first: the link's, and that about the hottest copy. */
static int by_site_then_weight(const void *left_item, const void *right_item) {
  const decision *left = left_item;
  const decision *right = right_item;
  int order = by_site(left, right);
  order = order ? order : right->is_from_link - left->is_from_link;
  order = order ? order : fb_compare_numbers(right->hotness, left->hotness);
  return order ? order : strcmp(left->text, right->text);
}

static int by_heat(const void *left_item, const void *right_item) {
  const decision *left = left_item;
  const decision *right = right_item;
  int order = fb_compare_numbers(right->where.executions, left->where.executions);
  return order ? order : by_site(left, right);
}

/* A miss stands only if it is much hotter than the copies that were changed, since LLVM often gives
 * up on a function and then succeeds where that was inlined. Returns NULL if nothing stands. */
static decision *verdict_on_site(decision *first, const decision *end, bool is_linked_from_ir) {
  decision *done = NULL;
  decision *missed = NULL;
  uint64_t done_hotness = 0;
  for (decision *at = first; at < end; at++) {
    if (at->is_provisional && is_linked_from_ir)
      continue;
    if (at->is_missed) {
      missed = missed ? missed : at;
      continue;
    }
    done = done && done->hotness >= at->hotness ? done : at;
    done_hotness = fb_add_counts(done_hotness, at->hotness);
  }
  /* One of instr's changes may hold for only a few of its line's executions. */
  if (done && done->by == BY_INSTR && done_hotness && done_hotness < done->where.executions)
    done->where.executions = done_hotness;
  return missed && (!done || missed->hotness / 2 > done_hotness) ? missed : done;
}

/* A source file that draws no remark in the link kept its machine code, or the link had no LTO. */
static bool is_file_in_link(const decision *first, const decision *end) {
  for (const decision *at = first; at < end && strcmp(at->where.file, first->where.file) == 0; at++)
    if (at->is_from_link)
      return true;
  return false;
}

void settle_decisions(decision_list *list) {
  if (!list->count)
    return;
  sort_items(list->items, list->count, sizeof(decision), by_site_then_weight);
  decision_list kept = {0};
  const decision *end = list->items + list->count;
  bool is_in_link = false;
  for (decision *first = list->items, *next; first < end; first = next) {
    if (first == list->items || strcmp(first->where.file, first[-1].where.file) != 0)
      is_in_link = is_file_in_link(first, end);
    for (next = first + 1; next < end && by_site(first, next) == 0;)
      next++;
    decision *verdict = verdict_on_site(first, next, is_in_link);
    if (verdict) {
      APPENDED(kept.items, kept.count) = *verdict;
      verdict->subject = verdict->text = NULL;
    }
  }
  free_decisions(list);
  *list = kept;
  sort_items(list->items, list->count, sizeof(decision), by_heat);
}

void write_report_decisions(json_writer *json, const report_subject *subject) {
  static const char *const deciders[DECIDERS] = {"instr", "inlining", "vectorising", "promotion"};
  if (!subject->options->remark_files.count)
    return;
  write_open(json, "decisions", '[');
  for (size_t i = 0; i < subject->decisions.count; i++) {
    const decision *item = &subject->decisions.items[i];
    write_break(json);
    write_open(json, NULL, '[');
    write_unsigned(json, NULL, (size_t)(item->where.owner - subject->graph.nodes));
    write_unsigned(json, NULL, file_number(&subject->graph, item->where.file));
    write_unsigned(json, NULL, item->where.line);
    write_unsigned(json, NULL, item->where.executions);
    write_string(json, NULL, deciders[item->by]);
    write_unsigned(json, NULL, item->is_missed);
    write_string(json, NULL, item->text);
    write_close(json, ']');
  }
  write_close(json, ']');
}

/* A short list should not be all inlining, or all about the standard library. So each pass takes
 * what the one before was too strict for. */
enum { OWN_CODE, WITHIN_QUOTA, ANY, CHOOSING_PASSES };

/* instr's changes, LLVM's and the misses each have a quota of two fifths, and one place per line.
 */
static bool *choose_decisions(const decision_list *list, uint64_t count) {
  bool *is_chosen = allocate(list->count, sizeof *is_chosen);
  uint64_t quota = count / 5 * 2 + (count % 5 != 0);
  struct {
    uint64_t count;
    place last;
  } kinds[3] = {0};
  for (int pass = 0; pass < CHOOSING_PASSES; pass++) {
    for (size_t i = 0; i < list->count && count; i++) {
      const decision *item = &list->items[i];
      size_t kind = item->is_missed ? 2 : item->by != BY_INSTR;
      bool is_repeat =
          kinds[kind].last.owner == item->where.owner && kinds[kind].last.line == item->where.line;
      bool is_system = strncmp(item->where.file, "/usr/", strlen("/usr/")) == 0;
      bool is_cold = item->where.executions < list->items[0].where.executions / 100;
      if (is_chosen[i] || (pass == OWN_CODE && is_system) ||
          (pass != ANY && (is_cold || is_repeat || kinds[kind].count == quota)))
        continue;
      is_chosen[i] = true;
      kinds[kind].count++;
      kinds[kind].last = item->where;
      count--;
    }
  }
  return is_chosen;
}

void print_decisions(const decision_list *list, uint64_t count) {
  if (!list->count || !count)
    return;
  bool *is_chosen = choose_decisions(list, count);
  puts("The decisions that matter most, with their executions in training:");
  for (size_t i = 0; i < list->count; i++) {
    const decision *item = &list->items[i];
    if (!is_chosen[i])
      continue;
    printf("  %11" PRIu64 "  %-6s  ", item->where.executions, item->is_missed ? "missed" : "done");
    print_text(stdout, basename(item->where.file));
    printf(":%" PRIu32 "  ", item->where.line);
    print_text(stdout, item->text);
    putchar('\n');
  }
  free(is_chosen);
}
