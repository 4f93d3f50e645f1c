#include "invariants.h"

#include "model/entry_list.h"
#include "model/table_layout.h"
#include "support/count.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void requirement_failed(const char *condition, const char *file, int line) {
  fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
  abort();
}

static void describe_position(FILE *out, const fb_position *position) {
  REQUIRE(position->file);
  fprintf(out, " %s:%u:%u", position->file, position->line, position->column);
}

static void describe_entries(FILE *out, const fb_table *table, const fb_record *record) {
  uint64_t sum = 0;
  for (uint32_t i = 0; i < record->entry_count; i++) {
    const fb_entry *entry = &record->entries[i];
    REQUIRE(entry->name && entry->file);
    REQUIRE(table->kind != FB_BLOCK || (entry->value >= 0 && entry->value < table->record_count));
    if (record->flags & FB_RECORD_OPEN) {
      REQUIRE(entry->count > 0);
      REQUIRE(i == 0 || entry[-1].count > entry->count ||
              (entry[-1].count == entry->count && fb_compare_entries(entry - 1, entry) < 0));
    }
    sum = fb_add_counts(sum, entry->count);
    fprintf(out, " %" PRId64 "/%s/%s=%" PRIu64, entry->value, entry->name, entry->file,
            entry->count);
  }
  REQUIRE(!fb_has_total(table->kind) || sum <= record->counts[0]);
}

static void describe_table(FILE *out, const fb_table *table) {
  static const uint32_t count_counts[] = {0, 2, 6, 3, 1, 0, 3, 1, 1, 1, 1, 2, 0, 1, 5, 1, 1, 0, 1};
  fprintf(out, "table %u %" PRIu64 "\n", table->kind, table->shape);
  for (uint32_t i = 0; i < table->record_count; i++) {
    const fb_record *record = &table->records[i];
    REQUIRE(record->name);
    REQUIRE(table->kind > FB_REPEATS || record->count_count == count_counts[table->kind] ||
            (table->kind == FB_COMPGOTO && record->count_count == 1));
    fprintf(out, "%" PRIx64 " %s %u %u", record->fingerprint, record->name, record->flags,
            record->size);
    describe_position(out, &record->position);
    for (uint32_t j = 0; j < record->line_count; j++)
      describe_position(out, &record->lines[j]);
    for (uint32_t j = 0; j < record->count_count; j++)
      fprintf(out, " %" PRIu64, record->counts[j]);
    describe_entries(out, table, record);
    fputc('\n', out);
  }
}

static void describe_function(FILE *out, const fb_function *function) {
  const fb_identity *identity = fb_function_identity(function);
  fprintf(out, "function %s %" PRIx64 " %" PRIx64 " %u %" PRIu64, identity->name,
          identity->checksum, identity->unit, identity->flags, fb_function_invocations(function));
  describe_position(out, &identity->position);
  size_t depth = 0;
  const fb_frame *stack = fb_function_stack(function, &depth);
  for (size_t i = 0; i < depth; i++)
    fprintf(out, " in %s %" PRIx64 " %u", stack[i].caller, stack[i].caller_checksum, stack[i].call);
  fputc('\n', out);
  for (size_t i = 0; i < fb_function_table_count(function); i++)
    describe_table(out, fb_function_table(function, i));
}

static void describe_copies(FILE *out, const fb_function *function) {
  for (size_t i = 0; i < fb_function_copy_count(function); i++) {
    const fb_function *copy = fb_function_copy(function, i);
    REQUIRE(fb_function_table_count(copy) == fb_function_table_count(function));
    for (size_t j = 0; j < fb_function_table_count(copy); j++)
      REQUIRE(fb_function_table(copy, j)->record_count ==
              fb_function_table(function, j)->record_count);
    describe_function(out, copy);
  }
}

static void describe_summary(FILE *out, const fb_summary *summary) {
  fprintf(out, "summary %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
          summary->function_count, summary->block_count, summary->total_count,
          summary->max_block_count, summary->max_invocations);
  for (size_t i = 0; i < summary->cutoff_count; i++) {
    const fb_cutoff *cutoff = &summary->cutoffs[i];
    REQUIRE(i == 0 || cutoff[-1].share < cutoff->share);
    fprintf(out, "%u %" PRIu64 " %" PRIu64 "\n", cutoff->share, cutoff->min_count,
            cutoff->block_count);
  }
}

static void describe_heap(FILE *out, fb_profile *profile) {
  const fb_heap *heap = NULL;
  REQUIRE(fb_profile_heap(profile, &heap, NULL) == FB_OK);
  for (size_t i = 0; i < heap->context_count; i++) {
    const fb_heap_context *context = &heap->contexts[i];
    REQUIRE(i == 0 || context[-1].bytes >= context->bytes);
    fprintf(out, "%s in %zu frames: %" PRIu64 " bytes\n", context->allocator, context->frame_count,
            context->bytes);
  }
}

char *describe_profile(fb_profile *profile) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  const fb_function *const *functions = NULL;
  size_t count = 0;
  REQUIRE(out && fb_profile_functions(profile, &functions, &count, NULL) == FB_OK);
  for (size_t i = 0; i < count; i++) {
    REQUIRE(i == 0 || fb_compare_identities(fb_function_identity(functions[i - 1]),
                                            fb_function_identity(functions[i])) < 0);
    describe_function(out, functions[i]);
    describe_copies(out, functions[i]);
  }
  REQUIRE(fb_profile_first_runs(profile, &functions, &count, NULL) == FB_OK);
  for (size_t i = 0; i < count; i++)
    fprintf(out, "first run of %s\n", fb_function_identity(functions[i])->name);
  const char *const *sources = fb_profile_sources(profile, &count);
  for (size_t i = 0; i < count; i++) {
    REQUIRE(i == 0 || strcmp(sources[i - 1], sources[i]) < 0);
    fprintf(out, "source %s\n", sources[i]);
  }
  describe_heap(out, profile);
  describe_summary(out, fb_profile_summary(profile));
  REQUIRE(fclose(out) == 0);
  return text;
}
