/* LLVM's text sample profile, as llvm/ProfileData/SampleProfReader.h describes it:
 *
 *   function:total:entries
 *    offset: count [target:calls]...
 *    offset: inlined_function:total
 *     offset: count
 *
 * An offset is a line less its function's first. A context is a function as it ran outside any
 * other, or one of its inlined copies; the contexts form trees. */
#include "export.h"

#include "count.h"
#include "growing.h"
#include "program.h"
#include "text.h"

#include <inttypes.h>
#include <search.h>
#include <string.h>

typedef struct context {
  const struct context *parent;
  uint32_t call; /* Among the parent's. */
  const fb_function *function;
  const fb_function *counts; /* NULL if the context only leads to others. */
  line_costs lines;
  struct context *first_child;
  struct context *last_child;
  struct context *next;
  uint64_t total;
} context;

typedef struct {
  const fb_function *const *functions;
  size_t count;
  context top; /* Its children are the roots. */
  void *known; /* A search tree of all others. */
} forest;

typedef struct {
  uint32_t offset;
  const char *name; /* NULL for the line's own count. */
  bool is_indirect;
  uint64_t count;
} sample;

typedef struct {
  sample *items;
  size_t count;
} sample_list;

static int by_place(const void *left_item, const void *right_item) {
  const context *left = left_item;
  const context *right = right_item;
  int order = fb_compare_numbers((uintptr_t)left->parent, (uintptr_t)right->parent);
  if (!order)
    order = fb_compare_numbers(left->call, right->call);
  return order ? order : fb_compare_numbers((uintptr_t)left->function, (uintptr_t)right->function);
}

static context *child_of(forest *all, context *parent, uint32_t call, const fb_function *function) {
  context *fresh = allocate(1, sizeof *fresh);
  *fresh = (context){.parent = parent, .call = call, .function = function};
  context *found = *(context **)checked(tsearch(fresh, &all->known, by_place));
  if (found != fresh) {
    free(fresh);
    return found;
  }
  *(parent->last_child ? &parent->last_child->next : &parent->first_child) = fresh;
  return parent->last_child = fresh;
}

static const fb_function *caller_in(const forest *all, const fb_frame *frame) {
  for (size_t i = first_named(all->functions, all->count, frame->caller); i < all->count; i++) {
    const fb_identity *identity = fb_function_identity(all->functions[i]);
    if (strcmp(identity->name, frame->caller) != 0)
      break;
    if (identity->checksum == frame->caller_checksum &&
        frame->call < fb_function_find_table(all->functions[i], FB_CALL)->record_count)
      return all->functions[i];
  }
  return NULL;
}

/* Writing recurses once per frame. Deeper callers are dropped, as are those that are unknown. */
enum { DEEPEST_STACK = 200 };

static void add_context(forest *all, const fb_function *function, const fb_function *counts) {
  line_costs lines = costs_of_lines(counts, true);
  uint64_t total = 0;
  for (size_t i = 0; i < lines.count; i++)
    total = fb_add_counts(total, lines.lines[i].executions);
  size_t depth = 0;
  const fb_frame *stack = fb_function_stack(counts, &depth);
  const fb_function *path[DEEPEST_STACK + 1] = {function};
  size_t used = 0;
  while (used < depth && used < DEEPEST_STACK && (path[used + 1] = caller_in(all, &stack[used])))
    used++;

  context *at = &all->top;
  for (size_t i = used + 1; total && i-- > 0;) {
    at = child_of(all, at, i == used ? 0 : stack[i].call, path[i]);
    at->total = fb_add_counts(at->total, total);
  }
  for (size_t i = 0; total && i < lines.count; i++)
    APPENDED(at->lines.lines, at->lines.count) = lines.lines[i];
  if (total && !at->counts)
    at->counts = counts;
  free(lines.lines);
}

static uint32_t offset_of(const context *at, uint32_t line) {
  return (line - fb_function_identity(at->function)->position.line) & 0xffff;
}

static uint64_t calls_outside_copies(const fb_function *function, size_t table, uint32_t record,
                                     const fb_entry *target) {
  uint64_t count = target->count;
  for (size_t i = 0; i < fb_function_copy_count(function); i++) {
    const fb_record *site =
        &fb_function_table(fb_function_copy(function, i), table)->records[record];
    for (uint32_t j = 0; j < site->entry_count; j++)
      if (strcmp(site->entries[j].name, target->name) == 0 &&
          strcmp(site->entries[j].file, target->file) == 0)
        count = less_or_zero(count, site->entries[j].count);
  }
  return count;
}

static void add_target(sample_list *samples, sample target) {
  if (target.count && *target.name)
    APPENDED(samples->items, samples->count) = target;
}

static void add_targets(sample_list *samples, const context *at, size_t number) {
  const fb_table *table = fb_function_table(at->counts, number);
  if (table->kind != FB_CALL && table->kind != FB_ICALL)
    return;
  bool *is_inlined = allocate(table->record_count, sizeof(bool));
  for (const context *child = at->first_child; child; child = child->next)
    if (child->call < table->record_count)
      is_inlined[child->call] = true;
  for (uint32_t i = 0; i < table->record_count; i++) {
    const fb_record *site = &table->records[i];
    uint32_t offset = offset_of(at, site->position.line);
    if (site->position.line && table->kind == FB_CALL && !is_inlined[i])
      add_target(samples, (sample){offset, site->name, false,
                                   count_outside_copies(at->counts, number, i, FB_ENTRY)});
    for (uint32_t j = 0; site->position.line && j < site->entry_count; j++)
      add_target(samples, (sample){offset, site->entries[j].name, true,
                                   calls_outside_copies(at->counts, number, i, &site->entries[j])});
  }
  free(is_inlined);
}

/* On each line: its counts, the indirect targets, then the direct ones. */
static int by_offset(const void *left_item, const void *right_item) {
  const sample *left = left_item;
  const sample *right = right_item;
  int order = fb_compare_numbers(left->offset, right->offset);
  if (order || !left->name || !right->name)
    return order ? order : (left->name != NULL) - (right->name != NULL);
  order = right->is_indirect - left->is_indirect;
  return order ? order : strcmp(left->name, right->name);
}

static void write_name(FILE *out, const char *name) {
  /* These would start a comment, a context, an attribute or a count. */
  if (*name && strchr("#[!0123456789", *name))
    fprintf(out, "\\x%02x", *name++);
  print_text_without(out, name, " :");
}

/* Writes the samples of the first one's line, and returns the first of the next. */
static const sample *write_line(FILE *out, const sample *next, const sample *end, int depth) {
  uint32_t offset = next->offset;
  fprintf(out, "%*s%" PRIu32 ": %s", depth, "", offset, next->name ? "0" : "");
  /* LLVM would take a direct callee on the same line for a target of the indirect call. */
  bool has_indirect = false;
  while (next < end && next->offset == offset) {
    sample sum = *next++;
    for (; next < end && by_offset(&sum, next) == 0; next++)
      sum.count = fb_add_counts(sum.count, next->count);
    has_indirect |= sum.is_indirect;
    if (has_indirect && !sum.is_indirect)
      continue;
    if (sum.name) {
      fputc(' ', out);
      write_name(out, sum.name);
      fputc(':', out);
    }
    fprintf(out, "%" PRIu64, sum.count);
  }
  fputc('\n', out);
  return next;
}

static void write_samples(FILE *out, const context *at, int depth) {
  sample_list samples = {0};
  for (size_t i = 0; i < at->lines.count; i++)
    APPENDED(samples.items, samples.count) = (sample){
        .offset = offset_of(at, at->lines.lines[i].line), .count = at->lines.lines[i].executions};
  for (size_t i = 0; i < fb_function_table_count(at->counts); i++)
    add_targets(&samples, at, i);
  sort_items(samples.items, samples.count, sizeof(sample), by_offset);
  for (const sample *next = samples.items, *end = next + samples.count; next < end;)
    next = write_line(out, next, end, depth);
  free(samples.items);
}

static void write_context(FILE *out, const context *at, int depth) {
  if (depth) {
    const fb_table *calls = fb_function_find_table(at->parent->function, FB_CALL);
    fprintf(out, "%*s%" PRIu32 ": ", depth, "",
            offset_of(at->parent, calls->records[at->call].position.line));
  }
  write_name(out, fb_function_identity(at->function)->name);
  fprintf(out, ":%" PRIu64, at->total);
  if (!depth)
    fprintf(out, ":%" PRIu64, at->counts ? invocations_outside_copies(at->counts) : 0);
  fputc('\n', out);
  if (at->counts)
    write_samples(out, at, depth + 1);
  for (const context *child = at->first_child; child; child = child->next)
    write_context(out, child, depth + 1);
}

static void free_context(void *item) {
  free(((context *)item)->lines.lines);
  free(item);
}

static bool write_sample_profile(FILE *out, fb_profile *profile,
                                 const fb_function *const *functions, size_t count) {
  (void)profile;
  forest all = {.functions = functions, .count = count};
  for (size_t i = 0; i < count; i++) {
    const fb_identity *identity = fb_function_identity(functions[i]);
    if (!identity->position.line || !*identity->name)
      continue;
    add_context(&all, functions[i], functions[i]);
    for (size_t j = 0; j < fb_function_copy_count(functions[i]); j++)
      add_context(&all, functions[i], fb_function_copy(functions[i], j));
  }
  for (const context *root = all.top.first_child; root; root = root->next)
    write_context(out, root, 0);
  tdestroy(all.known, free_context);
  if (!all.top.first_child)
    fail("no function with source positions ran, so there is nothing to sample; Open64's files "
         "never have positions");
  return all.top.first_child;
}

static const export_format sample_format = {
    .name = "llvm-sample",
    .summary = "LLVM's text sample profile, for clang -fprofile-sample-use",
    .needs_copies = true,
    .write = write_sample_profile};
REGISTER_FORMAT(sample_format)
