#include "analysis/outcomes.h"

#include "support/count.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

uint32_t count_outcomes(uint32_t kind, const fb_record *record) {
  if (kind == FB_BRANCH || kind == FB_LOOP || kind == FB_SHORT_CIRCUIT)
    return 2;
  if (kind == FB_EDGE)
    return 1;
  if (kind == FB_SWITCH)
    return record->entry_count + 1;
  /* Open64's computed gotos have a default too. */
  if (kind == FB_COMPGOTO)
    return record->entry_count + (record->count_count != 0);
  return kind == FB_ICALL ? record->entry_count : 0;
}

uint64_t outcome_count(uint32_t kind, const fb_record *record, uint32_t outcome) {
  const uint64_t *counts = record->counts;
  if (kind == FB_BRANCH)
    return counts[outcome ? FB_NOT_TAKEN : FB_TAKEN];
  if (kind == FB_LOOP)
    return counts[outcome ? FB_LOOP_EXIT : FB_ITERATE];
  if (kind == FB_SHORT_CIRCUIT)
    return outcome ? fb_add_counts(counts[FB_RIGHT], counts[FB_NEITHER]) : counts[FB_LEFT];
  return outcome < record->entry_count ? record->entries[outcome].count : counts[0];
}

uint64_t sum_outcomes(uint32_t kind, const fb_record *record) {
  uint64_t sum = 0;
  for (uint32_t i = 0; i < count_outcomes(kind, record); i++)
    sum = fb_add_counts(sum, outcome_count(kind, record, i));
  return sum;
}

bool are_outcomes_known(uint32_t kind, const fb_record *record) {
  if (kind == FB_LOOP)
    return fb_count_is_known(record, FB_ITERATE) && fb_count_is_known(record, FB_LOOP_EXIT);
  return record->flags < FB_RECORD_UNKNOWN && !(record->flags & FB_RECORD_UNKNOWN_ENTRIES);
}

char *entry_text(const fb_record *record, const fb_entry *entry) {
  if (*entry->name)
    return demangle(entry->name, true);
  return record->flags & FB_RECORD_UNSIGNED ? formatted("%" PRIu64, (uint64_t)entry->value)
                                            : formatted("%" PRId64, entry->value);
}

char *outcome_label(uint32_t kind, const fb_record *record, uint32_t outcome) {
  if (kind == FB_BRANCH)
    return formatted("%s", outcome ? "false" : "true");
  if (kind == FB_LOOP)
    return formatted("%s", outcome ? "exit" : "trip");
  if (kind == FB_SHORT_CIRCUIT)
    return formatted("left %s", !(record->flags & FB_RECORD_OR) == !outcome ? "false" : "true");
  if (outcome == record->entry_count)
    return formatted("default");
  if (record->flags & FB_RECORD_UNLABELLED)
    return formatted("target %" PRIu32, outcome);
  char *text = entry_text(record, &record->entries[outcome]);
  if (kind == FB_ICALL || (kind == FB_COMPGOTO && *record->entries[outcome].name))
    return text;
  char *label = formatted("%s %s", kind == FB_SWITCH ? "case" : "line", text);
  free(text);
  return label;
}

const char *decision_label(uint32_t kind, const fb_record *record) {
  static const char *const labels[] = {[FB_BRANCH] = "branch",    [FB_LOOP] = "loop",
                                       [FB_SHORT_CIRCUIT] = "&&", [FB_SWITCH] = "switch",
                                       [FB_COMPGOTO] = "goto *",  [FB_ICALL] = "indirect call"};
  return kind == FB_SHORT_CIRCUIT && record->flags & FB_RECORD_OR ? "||" : labels[kind];
}
