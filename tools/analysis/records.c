#include "analysis/records.h"

#include "support/messages.h"

#include "support/count.h"
#include "support/memory.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int by_target(const void *left, const void *right) {
  return fb_compare_numbers((uint64_t)((const fb_entry *)left)->value,
                            (uint64_t)((const fb_entry *)right)->value);
}

fb_entry *distinct_edges(const fb_record *block, size_t *count) {
  fb_entry *edges = allocate(block->entry_count, sizeof *edges);
  for (uint32_t i = 0; i < block->entry_count; i++)
    edges[i] = block->entries[i];
  qsort(edges, block->entry_count, sizeof *edges, by_target);
  size_t kept = 0;
  for (uint32_t i = 0; i < block->entry_count; i++) {
    if (kept && edges[kept - 1].value == edges[i].value)
      edges[kept - 1].count = fb_add_counts(edges[kept - 1].count, edges[i].count);
    else
      edges[kept++] = edges[i];
  }
  *count = kept;
  return edges;
}

bool is_estimated(const fb_table *table, const fb_record *record) {
  return record->flags & FB_RECORD_ESTIMATED ||
         (table->kind == FB_CALL && record->counts[FB_ASSUMED]);
}

bool holds_floats(uint32_t kind, const fb_record *record) {
  return kind == FB_SAMPLE && strncmp(record->name, "float", strlen("float")) == 0;
}

bool format_float(int64_t bits, char text[FLOAT_TEXT_SIZE]) {
  double number = 0;
  memcpy(&number, &bits, sizeof number);
  for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
    snprintf(text, FLOAT_TEXT_SIZE, "%.*g", digits, number);
    if (strtod(text, NULL) == number)
      break;
  }
  /* As an integer, -0 would lose its sign. */
  size_t length = strlen(text);
  if (strspn(text, "-0123456789") == length)
    snprintf(text + length, FLOAT_TEXT_SIZE - length, ".0");
  return isfinite(number);
}

size_t count_tables(const fb_function *function, uint32_t kind) {
  size_t count = 0;
  for (size_t i = 0; i < fb_function_table_count(function); i++)
    count += fb_function_table(function, i)->kind == kind;
  return count;
}

uint64_t block_executions(const fb_function *function) {
  const fb_table *blocks = fb_function_find_table(function, FB_BLOCK);
  uint64_t total = 0;
  for (uint32_t i = 0; i < blocks->record_count; i++)
    total = fb_add_counts(total, blocks->records[i].counts[0]);
  return total;
}

bool list_functions_with_lines(fb_profile *profile, const fb_function *const **functions,
                               size_t *count) {
  fb_error error;
  const char *problem =
      fb_profile_functions(profile, functions, count, &error) == FB_OK ? NULL : error.message;
  for (size_t i = 0; !problem && i < *count; i++)
    if (fb_function_identity((*functions)[i])->flags & FB_FUNCTION_LEAN)
      problem =
          "the feedback was merged with --lean, so it has no source lines; use the files that "
          "it was made from";
  if (problem)
    fail(problem);
  return !problem;
}
