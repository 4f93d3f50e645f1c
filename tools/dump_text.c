/* The dump for people: functions by falling share of all block executions, and within each, its
 * sites in source order. */
#include "dump.h"

#include "command.h"
#include "count.h"
#include "records.h"
#include "text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Without --all, a record shows at most this many entries. */
enum { MOST_ENTRIES = 10 };

typedef struct {
  const fb_table *table;
  const fb_record *record;
  size_t order;
} site;

/* Something to be shown hottest first, with ties in their first order. */
typedef struct {
  uint64_t heat;
  size_t index;
} ranking;

static int hottest_first(const void *left_item, const void *right_item) {
  const ranking *left = left_item;
  const ranking *right = right_item;
  int order = fb_compare_numbers(right->heat, left->heat);
  return order ? order : fb_compare_numbers(left->index, right->index);
}

static const char *plural(uint64_t count) {
  return count == 1 ? "" : "s";
}

static double percent(uint64_t part, uint64_t whole) {
  return whole ? 100.0 * (double)part / (double)whole : 0;
}

static void print_share(const char *label, uint64_t count, uint64_t total) {
  printf("%s %" PRIu64 " (%.1f%%)", label, count, percent(count, total));
}

static void print_name(const char *name) {
  char *plain = demangle(name, true);
  print_text(stdout, plain);
  free(plain);
}

/* How often the site ran. For kinds that do not record that, any sum that is 0 if it did not. */
static uint64_t total_of(const site *at) {
  const fb_record *record = at->record;
  if (at->table->kind == FB_ICALL || at->table->kind == FB_VALUE || at->table->kind == FB_BLOCK)
    return record->counts[0];
  uint64_t total = 0;
  for (uint32_t i = 0; i < record->count_count; i++)
    total = fb_add_counts(total, record->counts[i]);
  for (uint32_t i = 0; i < record->entry_count; i++)
    total = fb_add_counts(total, record->entries[i].count);
  return total;
}

static void print_branch(const site *at) {
  print_share("true", at->record->counts[FB_TAKEN], total_of(at));
  print_share(", false", at->record->counts[FB_NOT_TAKEN], total_of(at));
}

static void print_loop(const site *at) {
  const uint64_t *counts = at->record->counts;
  uint64_t arrivals = fb_add_counts(counts[FB_ZERO], counts[FB_POSITIVE]);
  printf("reached %" PRIu64 ", trips %" PRIu64 " (%.1f each)", arrivals, counts[FB_ITERATE],
         arrivals ? (double)counts[FB_ITERATE] / (double)arrivals : 0);
  if (counts[FB_ZERO])
    print_share(", skipped", counts[FB_ZERO], arrivals);
  if (counts[FB_POSITIVE] > counts[FB_OUT])
    print_share(", left early", counts[FB_POSITIVE] - counts[FB_OUT], arrivals);
}

static void print_short_circuit(const site *at) {
  bool is_or = at->record->flags & FB_RECORD_OR;
  const uint64_t *counts = at->record->counts;
  print_share(is_or ? "left true" : "left false", counts[FB_LEFT], total_of(at));
  print_share(is_or ? ", right true" : ", right false", counts[FB_RIGHT], total_of(at));
  print_share(is_or ? ", both false" : ", both true", counts[FB_NEITHER], total_of(at));
}

static void print_call(const site *at) {
  const uint64_t *counts = at->record->counts;
  print_name(*at->record->name ? at->record->name : "(indirect)");
  printf(": %" PRIu64, counts[FB_ENTRY]);
  if (counts[FB_EXIT] != counts[FB_ENTRY])
    printf(", returned %" PRIu64, counts[FB_EXIT]);
}

static void print_total(const site *at) {
  if (*at->record->name) {
    print_text(stdout, at->record->name);
    fputs(", ", stdout);
  }
  printf("total %" PRIu64, total_of(at));
}

static void print_switch(const site *at) {
  print_total(at);
  print_share(", default", at->record->counts[0], total_of(at));
}

static void print_block(const site *at) {
  printf("#%td: %" PRIu64, at->record - at->table->records, at->record->counts[0]);
  size_t count = 0;
  fb_entry *edges = distinct_edges(at->record, &count);
  for (size_t i = 0; i < count; i++)
    printf(", to #%" PRId64 " %" PRIu64, edges[i].value, edges[i].count);
  free(edges);
}

static const struct {
  const char *label;
  void (*print)(const site *);
} kinds[] = {
    [FB_BRANCH] = {"branch", print_branch},
    [FB_LOOP] = {"loop", print_loop},
    [FB_SHORT_CIRCUIT] = {"&&", print_short_circuit},
    [FB_SWITCH] = {"switch", print_switch},
    [FB_COMPGOTO] = {"goto *", print_total},
    [FB_CALL] = {"call", print_call},
    [FB_ICALL] = {"targets", print_total},
    [FB_VALUE] = {"value", print_total},
    [FB_BLOCK] = {"block", print_block},
};

static void print_entry(const site *at, const fb_entry *entry) {
  printf("%20s", "");
  if (at->table->kind == FB_SWITCH || at->table->kind == FB_COMPGOTO)
    fputs(at->table->kind == FB_SWITCH ? "case " : "line ", stdout);
  if (*entry->name)
    print_name(entry->name);
  else if (at->record->flags & FB_RECORD_UNSIGNED)
    printf("%" PRIu64, (uint64_t)entry->value);
  else
    printf("%" PRId64, entry->value);
  if (*entry->file) {
    fputs(" in ", stdout);
    print_text(stdout, entry->file);
  }
  print_share(":", entry->count, total_of(at));
  putchar('\n');
}

static void print_entries(const site *at, bool all) {
  const fb_record *record = at->record;
  ranking *ranks = allocate(record->entry_count, sizeof *ranks);
  size_t count = 0;
  for (uint32_t i = 0; i < record->entry_count; i++)
    if (all || record->entries[i].count)
      ranks[count++] = (ranking){record->entries[i].count, i};
  qsort(ranks, count, sizeof *ranks, hottest_first);
  size_t shown = all || count <= MOST_ENTRIES ? count : MOST_ENTRIES;
  for (size_t i = 0; i < shown; i++)
    print_entry(at, &record->entries[ranks[i].index]);
  if (shown < count)
    printf("%20sand %zu more\n", "", count - shown);
  free(ranks);
}

static void print_site(const site *at, const char *function_file, bool all) {
  const fb_record *record = at->record;
  uint32_t kind = at->table->kind;
  char position[32];
  snprintf(position, sizeof position, "%" PRIu32 ":%" PRIu32, record->position.line,
           record->position.column);
  bool is_or = kind == FB_SHORT_CIRCUIT && record->flags & FB_RECORD_OR;
  printf("  %-7s %-7s ", position, is_or ? "||" : kinds[kind].label);
  kinds[kind].print(at);
  if (is_estimated(at->table, record))
    fputs(" [estimated]", stdout);
  if (*record->position.file && strcmp(record->position.file, function_file) != 0) {
    fputs(" [in ", stdout);
    print_text(stdout, record->position.file);
    putchar(']');
  }
  putchar('\n');
  if (kind != FB_BLOCK)
    print_entries(at, all);
}

/* Blocks come last, and keep the order of their numbers. */
static int in_source_order(const void *left_item, const void *right_item) {
  const site *left = left_item;
  const site *right = right_item;
  bool is_block = left->table->kind == FB_BLOCK;
  int order = fb_compare_numbers(is_block, right->table->kind == FB_BLOCK);
  if (!order && !is_block)
    order = fb_compare_numbers(left->record->position.line, right->record->position.line);
  if (!order && !is_block)
    order = fb_compare_numbers(left->record->position.column, right->record->position.column);
  return order ? order : fb_compare_numbers(left->order, right->order);
}

static void print_sites(const fb_function *function, bool all) {
  size_t capacity = 0;
  for (size_t i = 0; i < fb_function_table_count(function); i++)
    capacity += fb_function_table(function, i)->record_count;
  site *sites = allocate(capacity, sizeof *sites);
  size_t count = 0;
  for (size_t i = 0; i < fb_function_table_count(function); i++) {
    const fb_table *table = fb_function_table(function, i);
    if (table->kind >= sizeof kinds / sizeof *kinds || (table->kind == FB_BLOCK && !all))
      continue;
    for (uint32_t j = 0; j < table->record_count; j++) {
      site at = {table, &table->records[j], count};
      if (all || total_of(&at))
        sites[count++] = at;
    }
  }
  qsort(sites, count, sizeof *sites, in_source_order);
  for (size_t i = 0; i < count; i++)
    print_site(&sites[i], fb_function_identity(function)->position.file, all);
  free(sites);
}

static void print_function(const fb_function *function, double share, bool all) {
  const fb_identity *identity = fb_function_identity(function);
  uint64_t invocations = fb_function_invocations(function);
  putchar('\n');
  print_name(identity->name);
  fputs("  ", stdout);
  print_text(stdout, identity->position.file);
  printf(":%" PRIu32 "\n  %.1f%% of block executions, %" PRIu64 " call%s\n",
         identity->position.line, share, invocations, plural(invocations));
  print_sites(function, all);
}

static uint64_t block_executions(const fb_function *function) {
  const fb_table *blocks = fb_function_find_table(function, FB_BLOCK);
  uint64_t total = 0;
  for (uint32_t i = 0; i < blocks->record_count; i++)
    total = fb_add_counts(total, blocks->records[i].counts[0]);
  return total;
}

void dump_text(const fb_function *const *functions, size_t count, const fb_summary *summary,
               bool all) {
  ranking *ranks = allocate(count, sizeof *ranks);
  size_t ran = 0;
  for (size_t i = 0; i < count; i++) {
    uint64_t executions = block_executions(functions[i]);
    ranks[i] = (ranking){executions ? executions : fb_function_invocations(functions[i]), i};
    ran += ranks[i].heat != 0;
  }
  qsort(ranks, count, sizeof *ranks, hottest_first);
  printf("%zu of %zu function%s ran; %" PRIu64 " block execution%s in the whole profile\n", ran,
         count, plural(count), summary->total_count, plural(summary->total_count));
  for (size_t i = 0; i < (all ? count : ran) && !ferror(stdout); i++) {
    const fb_function *function = functions[ranks[i].index];
    print_function(function, percent(block_executions(function), summary->total_count), all);
  }
  free(ranks);
}
