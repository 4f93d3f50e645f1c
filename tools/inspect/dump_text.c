/* The dump for people: functions by falling share of all block executions, and within each, its
 * sites in source order. */
#include "inspect/dump_text.h"

#include "analysis/records.h"
#include "inspect/wording.h"
#include "model/table_layout.h"
#include "support/count.h"
#include "support/memory.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Without --all, a record shows at most this many entries. */
enum { MOST_ENTRIES = 10 };

typedef struct {
  const fb_table *table;
  const fb_record *record;
  size_t order;
  bool is_foreign;
} site;

/* An item to be sorted by falling count. Ties keep their original order. */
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

static void print_share(const char *label, uint64_t count, uint64_t total) {
  printf("%s %" PRIu64 " (%.1f%%)", label, count, percent(count, total));
}

/* Returns how often the site ran. For kinds of site that do not record that, it returns some number
 * that is 0 only if the site never ran. */
static uint64_t total_of(const site *at) {
  const fb_record *record = at->record;
  uint32_t kind = at->table->kind;
  if (fb_has_total(kind) || kind == FB_BLOCK || kind == FB_PREDICTION || kind == FB_FP_BIN)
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
  if (fb_count_is_known(at->record, FB_OUT) && counts[FB_POSITIVE] > counts[FB_OUT])
    print_share(", left early", counts[FB_POSITIVE] - counts[FB_OUT], arrivals);
}

static void print_short_circuit(const site *at) {
  bool is_or = at->record->flags & FB_RECORD_OR;
  const uint64_t *counts = at->record->counts;
  if (!fb_count_is_known(at->record, FB_LEFT)) {
    printf("left unknown, right %" PRIu64 ", neither %" PRIu64, counts[FB_RIGHT],
           counts[FB_NEITHER]);
    return;
  }
  print_share(is_or ? "left true" : "left false", counts[FB_LEFT], total_of(at));
  print_share(is_or ? ", right true" : ", right false", counts[FB_RIGHT], total_of(at));
  print_share(is_or ? ", both false" : ", both true", counts[FB_NEITHER], total_of(at));
}

static void print_call(const site *at) {
  const uint64_t *counts = at->record->counts;
  const char *unnamed = at->is_foreign ? "(unknown)" : "(indirect)";
  print_name(*at->record->name ? at->record->name : unnamed, true);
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
  if (at->record->count_count)
    print_share(", default", at->record->counts[0], total_of(at));
}

static void print_prediction(const site *at) {
  printf("samples %" PRIu64, total_of(at));
  print_share(", missed", at->record->counts[FB_MISSES], total_of(at));
}

static void print_fp_bin(const site *at) {
  static const char *const labels[FB_FP_BIN_COUNTS] = {
      NULL, ", left 0.0:", ", right 0.0:", ", left 1.0:", ", right 1.0:"};
  print_total(at);
  for (size_t i = FB_LEFT_ZERO; i < FB_FP_BIN_COUNTS; i++)
    if (at->record->counts[i])
      print_share(labels[i], at->record->counts[i], total_of(at));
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
    [FB_COMPGOTO] = {"goto *", print_switch},
    [FB_CALL] = {"call", print_call},
    [FB_ICALL] = {"targets", print_total},
    [FB_VALUE] = {"value", print_total},
    [FB_BLOCK] = {"block", print_block},
    [FB_STRIDE] = {"stride", print_total},
    [FB_PREDICTION] = {"predict", print_prediction},
    [FB_TRIPS] = {"trips", print_total},
    [FB_SAMPLE] = {"sample", print_total},
    [FB_FP_BIN] = {"product", print_fp_bin},
    [FB_EDGE] = {"edge", print_total},
    [FB_INVOKE] = {"entry", print_total},
};

static void print_bucket(const fb_record *record, const fb_entry *entry) {
  printf("%" PRId64, entry->value);
  if (entry + 1 == record->entries + record->entry_count)
    fputs(" or more", stdout);
  else if (entry[1].value > entry->value && entry[1].value - 1 > entry->value)
    printf(" to %" PRId64, entry[1].value - 1);
}

static void print_float(int64_t bits) {
  char text[FLOAT_TEXT_SIZE];
  format_float(bits, text);
  fputs(text, stdout);
}

static void print_entry(const site *at, const fb_entry *entry) {
  printf("%20s", "");
  uint32_t kind = at->table->kind;
  bool is_unlabelled = at->record->flags & FB_RECORD_UNLABELLED;
  if (kind == FB_SWITCH)
    fputs("case ", stdout);
  else if (kind == FB_COMPGOTO)
    fputs(is_unlabelled || *entry->name ? "label " : "line ", stdout);
  if (is_unlabelled)
    printf("#%td", entry - at->record->entries);
  else if (kind == FB_TRIPS)
    print_bucket(at->record, entry);
  else if (holds_floats(kind, at->record))
    print_float(entry->value);
  else if (*entry->name)
    print_name(entry->name, true);
  else if (kind == FB_ICALL)
    printf("(no name, at %#" PRIx64 ")", (uint64_t)entry->value);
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
  /* These did not fit in the table, or may be secrets. */
  uint64_t other = fb_has_total(at->table->kind) ? record->counts[0] : 0;
  for (uint32_t i = 0; i < record->entry_count; i++)
    other -= other < record->entries[i].count ? other : record->entries[i].count;
  if (other) {
    printf("%20s", "");
    print_share("other:", other, record->counts[0]);
    putchar('\n');
  }
}

static const char *label_of(const site *at) {
  if (at->table->kind == FB_SHORT_CIRCUIT && at->is_foreign)
    return "&&, ||";
  bool is_or = at->table->kind == FB_SHORT_CIRCUIT && at->record->flags & FB_RECORD_OR;
  return is_or ? "||" : kinds[at->table->kind].label;
}

/* Whether the record has unknown counts that its line does not already leave out. Open64's files
 * never have some of the counts, and the lines are worded without those. */
static bool has_unshown_unknowns(const site *at) {
  uint32_t unknown = at->record->flags / FB_RECORD_UNKNOWN;
  if (at->table->kind == FB_LOOP)
    unknown &= ~(1U << FB_OUT | 1U << FB_LOOP_EXIT);
  if (at->table->kind == FB_SHORT_CIRCUIT)
    unknown &= ~(1U << FB_LEFT);
  return unknown || at->record->flags & FB_RECORD_UNKNOWN_ENTRIES;
}

static void print_site(const site *at, const char *function_file, bool all) {
  const fb_record *record = at->record;
  uint32_t kind = at->table->kind;
  char position[32];
  if (at->is_foreign)
    snprintf(position, sizeof position, "#%td", record - at->table->records);
  else
    snprintf(position, sizeof position, "%" PRIu32 ":%" PRIu32, record->position.line,
             record->position.column);
  printf("  %-7s %-7s ", position, label_of(at));
  kinds[kind].print(at);
  if (has_unshown_unknowns(at))
    fputs(" [partly unknown]", stdout);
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

static bool is_shown(const fb_table *table, bool blocks) {
  if (table->kind == FB_INVOKE)
    return table->record_count > 1;
  return table->kind < sizeof kinds / sizeof *kinds && (table->kind != FB_BLOCK || blocks);
}

static void print_sites(const fb_function *function, bool all) {
  uint32_t flags = fb_function_identity(function)->flags;
  size_t capacity = 0;
  for (size_t i = 0; i < fb_function_table_count(function); i++)
    capacity += fb_function_table(function, i)->record_count;
  site *sites = allocate(capacity, sizeof *sites);
  size_t count = 0;
  for (size_t i = 0; i < fb_function_table_count(function); i++) {
    const fb_table *table = fb_function_table(function, i);
    if (!is_shown(table, all))
      continue;
    for (uint32_t j = 0; j < table->record_count; j++) {
      site at = {table, &table->records[j], count, flags & FB_FUNCTION_FOREIGN};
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
  print_name(identity->name, true);
  fputs("  ", stdout);
  print_text(stdout, identity->position.file);
  if (identity->flags & FB_FUNCTION_FOREIGN)
    printf("\n  Open64 phase %d, ", fb_function_phase(function));
  else
    printf(":%" PRIu32 "\n  %.1f%% of block executions, ", identity->position.line, share);
  if (identity->flags & FB_FUNCTION_UNCOUNTED)
    puts("calls unknown");
  else
    printf("%" PRIu64 " call%s\n", invocations, plural(invocations));
  print_sites(function, all);
}

/* Returns the number by which functions are ranked, which is 0 only for one that never ran. A
 * function from an Open64 file always ran, or it would not be in the file. */
static uint64_t heat_of(const fb_function *function) {
  uint64_t heat = block_executions(function);
  if (heat || !(fb_function_identity(function)->flags & FB_FUNCTION_FOREIGN))
    return heat ? heat : fb_function_invocations(function);
  for (size_t i = 0; i < fb_function_table_count(function); i++) {
    const fb_table *table = fb_function_table(function, i);
    for (uint32_t j = 0; j < table->record_count; j++)
      heat = fb_add_counts(heat, total_of(&(site){.table = table, .record = &table->records[j]}));
  }
  return heat ? heat : 1;
}

static void print_functions(function_list list, uint64_t total, const char *scope, bool all) {
  ranking *ranks = allocate(list.count, sizeof *ranks);
  size_t ran = 0;
  for (size_t i = 0; i < list.count; i++) {
    ranks[i] = (ranking){heat_of(list.functions[i]), i};
    ran += ranks[i].heat != 0;
  }
  qsort(ranks, list.count, sizeof *ranks, hottest_first);
  printf("%zu of %zu function%s ran", ran, list.count, plural(list.count));
  if (total || !ran)
    printf("; %" PRIu64 " block execution%s in %s", total, plural(total), scope);
  putchar('\n');
  for (size_t i = 0; i < (all ? list.count : ran) && !ferror(stdout); i++) {
    const fb_function *function = list.functions[ranks[i].index];
    print_function(function, percent(block_executions(function), total), all);
  }
  free(ranks);
}

void dump_text(function_list functions, function_list late, const fb_summary *summary, bool all) {
  if (functions.count || !late.count)
    print_functions(functions, summary->total_count, "the whole profile", all);
  if (!late.count)
    return;
  uint64_t total = 0;
  for (size_t i = 0; i < late.count; i++)
    total = fb_add_counts(total, block_executions(late.functions[i]));
  printf("%sLate phase, after optimisation: ", functions.count ? "\n" : "");
  print_functions(late, total, "these", all);
}

void dump_first_runs(function_list first_runs) {
  if (first_runs.count)
    puts("\nIn the order of their first runs:");
  for (size_t i = 0; i < first_runs.count; i++) {
    fputs("  ", stdout);
    print_name(fb_function_identity(first_runs.functions[i])->name, true);
    putchar('\n');
  }
}
