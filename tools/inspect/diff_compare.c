#include "inspect/diff_compare.h"

#include "analysis/outcomes.h"
#include "support/count.h"
#include "support/dynamic_array.h"
#include "support/memory.h"

#include <math.h>
#include <string.h>

/* Smaller differences are rounding errors, such as those between a profile and a multiple of it. */
static const double least_difference = 1e-13;

static const fb_kind decisions[] = {FB_BRANCH,   FB_LOOP,  FB_SHORT_CIRCUIT, FB_SWITCH,
                                    FB_COMPGOTO, FB_ICALL, FB_EDGE};
enum { DECISION_KINDS = sizeof decisions / sizeof *decisions };

/* The count of one outcome of one decision, in one of the two profiles. The first four fields are
 * the key by which it finds its counterpart in the other profile. */
typedef struct {
  uint64_t fingerprint;
  uint32_t repeat; /* Its site's rank among those with this fingerprint. */
  int64_t value;
  const char *name;

  int side;
  const fb_record *record;
  uint32_t outcome;
  uint64_t count;
} counter;

typedef struct {
  counter *items;
  size_t count;
} counter_list;

static double function_total(const fb_function *function) {
  double total = (double)fb_function_invocations(function);
  for (size_t i = 0; i < DECISION_KINDS; i++) {
    const fb_table *table = fb_function_find_table(function, decisions[i]);
    for (uint32_t j = 0; j < table->record_count; j++)
      if (are_outcomes_known(table->kind, &table->records[j]))
        total += (double)sum_outcomes(table->kind, &table->records[j]);
  }
  return total;
}

static int compare_sites(const counter *left, const counter *right) {
  int order = fb_compare_numbers(left->fingerprint, right->fingerprint);
  return order ? order : fb_compare_numbers(left->repeat, right->repeat);
}

static int by_keys(const void *left_item, const void *right_item) {
  const counter *left = left_item;
  const counter *right = right_item;
  int order = compare_sites(left, right);
  if (!order)
    order = fb_compare_numbers((uint64_t)left->value, (uint64_t)right->value);
  return order ? order : strcmp(left->name, right->name);
}

static counter counter_of(uint32_t kind, const fb_record *record, uint32_t outcome) {
  counter item = {.fingerprint = record->fingerprint,
                  .value = outcome,
                  .name = "",
                  .record = record,
                  .outcome = outcome,
                  .count = outcome_count(kind, record, outcome)};
  /* Cases and call targets are matched by value or name rather than by index, since an edit can add
   * a case, and targets are sorted by count. */
  if (kind == FB_SWITCH && outcome == record->entry_count) {
    item.value = 0;
    item.name = "default";
  } else if (kind == FB_ICALL || (kind == FB_SWITCH && !(record->flags & FB_RECORD_UNLABELLED))) {
    item.value = record->entries[outcome].value;
    item.name = record->entries[outcome].name;
  }
  return item;
}

static void add_counters(counter_list *counters, const fb_table *table, int side) {
  counter *sites = allocate(table->record_count, sizeof *sites);
  for (uint32_t i = 0; i < table->record_count; i++)
    sites[i] = (counter){table->records[i].fingerprint, i, 0, "", side, &table->records[i], 0, 0};
  qsort(sites, table->record_count, sizeof *sites, by_keys);
  for (uint32_t i = 0, repeat = 0; i < table->record_count; i++) {
    repeat = i && sites[i].fingerprint == sites[i - 1].fingerprint ? repeat + 1 : 0;
    const fb_record *record = sites[i].record;
    if (!are_outcomes_known(table->kind, record))
      continue;
    for (uint32_t j = 0; j < count_outcomes(table->kind, record); j++) {
      counter item = counter_of(table->kind, record, j);
      item.repeat = repeat;
      item.side = side;
      APPENDED(counters->items, counters->count) = item;
    }
  }
  free(sites);
}

static void add_counts(comparison *result, function_difference *owner,
                       const uint64_t counts[SIDES]) {
  double shares[SIDES];
  for (int side = 0; side < SIDES; side++) {
    shares[side] = (double)counts[side] / result->total[side];
    owner->share[side] += shares[side];
    if (!counts[!side])
      result->unique[side] += shares[side];
  }
  result->overlap += fmin(shares[0], shares[1]);
  owner->difference += fabs(shares[0] - shares[1]) / 2;
}

/* Sums the counterparts of the first counter, and returns the first that is not one. */
static const counter *take_outcome(const counter *next, const counter *end,
                                   uint64_t counts[SIDES]) {
  counts[0] = counts[1] = 0;
  for (const counter *first = next; next < end && by_keys(first, next) == 0; next++)
    counts[next->side] = fb_add_counts(counts[next->side], next->count);
  return next;
}

static void compare_site(comparison *result, function_difference *owner, uint32_t kind,
                         const counter *next, const counter *end) {
  branch_difference branch = {.function = owner->function[0], .kind = kind};
  for (const counter *item = next; item < end; item++) {
    branch.total[item->side] = fb_add_counts(branch.total[item->side], item->count);
    if (item->side == 0)
      branch.site = item->record;
  }
  for (double largest = 0; next < end;) {
    const counter *first = next;
    uint64_t counts[SIDES];
    next = take_outcome(next, end, counts);
    add_counts(result, owner, counts);
    if (!branch.total[0] || !branch.total[1])
      continue;
    double moved = fabs((double)counts[0] / (double)branch.total[0] -
                        (double)counts[1] / (double)branch.total[1]);
    branch.distance += moved / 2;
    if (moved > largest + least_difference) {
      largest = moved;
      branch.record = first->record;
      branch.outcome = first->outcome;
      memcpy(branch.count, counts, sizeof counts);
    }
  }
  for (int side = 0; side < SIDES; side++)
    branch.weight += branch.distance * (double)branch.total[side] / result->total[side] / SIDES;
  if (branch.record)
    APPENDED(result->branches, result->branch_count) = branch;
}

static void compare_tables(comparison *result, function_difference *owner, fb_kind kind) {
  counter_list counters = {0};
  for (int side = 0; side < SIDES; side++)
    if (owner->function[side])
      add_counters(&counters, fb_function_find_table(owner->function[side], kind), side);
  sort_items(counters.items, counters.count, sizeof(counter), by_keys);
  for (size_t first = 0, end = 0; first < counters.count; first = end) {
    while (end < counters.count && !compare_sites(&counters.items[first], &counters.items[end]))
      end++;
    compare_site(result, owner, kind, counters.items + first, counters.items + end);
  }
  free(counters.items);
}

static void compare_functions(comparison *result, const fb_function *a, const fb_function *b) {
  function_difference pair = {.function = {a, b}};
  add_counts(result, &pair,
             (uint64_t[]){a ? fb_function_invocations(a) : 0, b ? fb_function_invocations(b) : 0});
  for (size_t i = 0; i < DECISION_KINDS; i++)
    compare_tables(result, &pair, decisions[i]);
  result->changed_count +=
      a && b && fb_function_identity(a)->checksum != fb_function_identity(b)->checksum;
  if (pair.difference > least_difference)
    APPENDED(result->functions, result->function_count) = pair;
}

/* ---- Pairing the functions of one name ---- */

/* Scores how likely two functions of one name are to be the same function; 0 means that they are
 * not. The profiles may come from builds in different folders, so paths are compared from the
 * end. */
static size_t kinship(const fb_function *a, const fb_function *b) {
  const fb_identity *left = fb_function_identity(a);
  const fb_identity *right = fb_function_identity(b);
  const char *left_end = strchr(left->position.file, '\0');
  const char *right_end = strchr(right->position.file, '\0');
  size_t folders = 0;
  for (; left_end > left->position.file && right_end > right->position.file &&
         left_end[-1] == right_end[-1];
       left_end--, right_end--)
    folders += left_end[-1] == '/';
  bool same_name = strcmp(basename(left->position.file), basename(right->position.file)) == 0;
  bool same_code = left->checksum == right->checksum;
  if (!same_name && !same_code && (left->flags | right->flags) & FB_FUNCTION_LOCAL)
    return 0;
  return 1 + 4 * (folders + same_name) + 2U * same_code + (left->unit == right->unit);
}

/* Returns the index of the best match for `function` that is not taken, or others.count if none. */
static size_t closest(const fb_function *function, function_list others, const bool *taken) {
  size_t best = others.count;
  for (size_t i = 0, most = 0; i < others.count; i++) {
    size_t score = taken[i] ? 0 : kinship(function, others.functions[i]);
    if (score > most) {
      most = score;
      best = i;
    }
  }
  return best;
}

/* Repeatedly pairs the functions that are each other's best match. The rest are in one profile
 * only. */
static void compare_namesakes(comparison *result, function_list a, function_list b) {
  bool *a_taken = allocate(a.count, sizeof(bool));
  bool *b_taken = allocate(b.count, sizeof(bool));
  for (bool paired = true; paired;) {
    paired = false;
    for (size_t i = 0; i < a.count; i++) {
      size_t j = a_taken[i] ? b.count : closest(a.functions[i], b, b_taken);
      if (j == b.count || closest(b.functions[j], a, a_taken) != i)
        continue;
      paired = a_taken[i] = b_taken[j] = true;
      compare_functions(result, a.functions[i], b.functions[j]);
    }
  }
  for (size_t i = 0; i < a.count; i++)
    if (!a_taken[i])
      compare_functions(result, a.functions[i], NULL);
  for (size_t i = 0; i < b.count; i++)
    if (!b_taken[i])
      compare_functions(result, NULL, b.functions[i]);
  free(a_taken);
  free(b_taken);
}

static const char *first_name(function_list list) {
  return fb_function_identity(*list.functions)->name;
}

static function_list take_named(function_list *list, const char *name) {
  function_list taken = {list->functions, 0};
  for (; list->count && strcmp(first_name(*list), name) == 0; list->count--, list->functions++)
    taken.count++;
  return taken;
}

/* ---- Ranking ---- */

static int compare_ranks(double left_rank, const fb_function *left, double right_rank,
                         const fb_function *right) {
  if (left_rank != right_rank)
    return left_rank > right_rank ? -1 : 1;
  return strcmp(fb_function_identity(left)->name, fb_function_identity(right)->name);
}

static int by_difference(const void *left_item, const void *right_item) {
  const function_difference *left = left_item;
  const function_difference *right = right_item;
  return compare_ranks(left->difference, either_function(left), right->difference,
                       either_function(right));
}

static int by_weight(const void *left_item, const void *right_item) {
  const branch_difference *left = left_item;
  const branch_difference *right = right_item;
  int order = compare_ranks(left->weight, left->function, right->weight, right->function);
  return order ? order : fb_compare_numbers(left->site->position.line, right->site->position.line);
}

comparison compare_profiles(const function_list lists[SIDES]) {
  comparison result = {0};
  for (int side = 0; side < SIDES; side++)
    for (size_t i = 0; i < lists[side].count; i++)
      result.total[side] += function_total(lists[side].functions[i]);
  if (result.total[0] == 0 || result.total[1] == 0)
    return result;
  for (function_list a = lists[0], b = lists[1]; a.count || b.count;) {
    bool from_a = !b.count || (a.count && strcmp(first_name(a), first_name(b)) < 0);
    const char *name = first_name(from_a ? a : b);
    compare_namesakes(&result, take_named(&a, name), take_named(&b, name));
  }
  result.overlap = result.function_count ? fmin(result.overlap, 1) : 1;
  sort_items(result.functions, result.function_count, sizeof(function_difference), by_difference);
  sort_items(result.branches, result.branch_count, sizeof(branch_difference), by_weight);
  return result;
}
