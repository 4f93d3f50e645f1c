/* LLVM's text sample profile, as llvm/ProfileData/SampleProfReader.h describes it:
 *
 *   function:total:entries
 *    offset: count [target:calls]...
 *
 * An offset is a line less its function's first. The format can nest inlined copies, but Clang made
 * slower code from those than from each function's sum. */
#include "export/export.h"
#include "support/messages.h"

#include "analysis/line_costs.h"
#include "support/count.h"
#include "support/dynamic_array.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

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

static void add_sample(sample_list *samples, const fb_function *function, uint32_t line,
                       sample item) {
  item.offset = (line - fb_function_identity(function)->position.line) & 0xffff;
  if (line && (!item.name || (*item.name && item.count)))
    APPENDED(samples->items, samples->count) = item;
}

static void add_targets(sample_list *samples, const fb_function *function) {
  const fb_table *calls = fb_function_find_table(function, FB_CALL);
  for (uint32_t i = 0; i < calls->record_count; i++) {
    const fb_record *site = &calls->records[i];
    add_sample(samples, function, site->position.line,
               (sample){.name = site->name, .count = site->counts[FB_ENTRY]});
  }
  const fb_table *icalls = fb_function_find_table(function, FB_ICALL);
  for (uint32_t i = 0; i < icalls->record_count; i++) {
    const fb_record *site = &icalls->records[i];
    for (uint32_t j = 0; j < site->entry_count; j++)
      add_sample(samples, function, site->position.line,
                 (sample){0, site->entries[j].name, true, site->entries[j].count});
  }
}

/* Sorts by line. Within a line come its own counts, then indirect call targets, then direct
 * ones. */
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
  /* At the start of a name, these characters would be read as a comment, a context, an attribute or
   * a count. */
  if (*name && strchr("#[!0123456789", *name))
    fprintf(out, "\\x%02x", *name++);
  print_text_without(out, name, " :");
}

/* Writes the samples that are on the line of `next`, and returns the first sample of the next
 * line. */
static const sample *write_line(FILE *out, const sample *next, const sample *end) {
  uint32_t offset = next->offset;
  fprintf(out, " %" PRIu32 ": %s", offset, next->name ? "0" : "");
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

/* Returns whether the function has anything to write. Its lines that never ran are written too, or
 * LLVM would guess their counts. */
static bool write_function(FILE *out, const fb_function *function) {
  const fb_identity *identity = fb_function_identity(function);
  line_costs costs = costs_of_lines(function);
  sample_list samples = {0};
  uint64_t total = 0;
  for (size_t i = 0; i < costs.count; i++) {
    add_sample(&samples, function, costs.lines[i].line,
               (sample){.count = costs.lines[i].executions});
    total = fb_add_counts(total, costs.lines[i].executions);
  }
  add_targets(&samples, function);
  bool is_written = total && identity->position.line && *identity->name;
  if (is_written) {
    write_name(out, identity->name);
    fprintf(out, ":%" PRIu64 ":%" PRIu64 "\n", total, fb_function_invocations(function));
    sort_items(samples.items, samples.count, sizeof(sample), by_offset);
    for (const sample *next = samples.items, *end = next + samples.count; next < end;)
      next = write_line(out, next, end);
  }
  free(samples.items);
  free(costs.lines);
  return is_written;
}

static bool write_sample_profile(FILE *out, fb_profile *profile,
                                 const fb_function *const *functions, size_t count) {
  (void)profile;
  bool has_samples = false;
  for (size_t i = 0; i < count; i++)
    has_samples |= write_function(out, functions[i]);
  if (!has_samples)
    fail("no function with source positions ran, so there is nothing to sample; Open64's files "
         "never have positions");
  return has_samples;
}

static const export_format sample_format = {
    .name = "llvm-sample",
    .summary = "LLVM's text sample profile, for clang -fprofile-sample-use",
    .write = write_sample_profile};
REGISTER_FORMAT(sample_format)
