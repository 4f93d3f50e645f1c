/* Writes the tracefile of geninfo(1), in the form that every release of lcov reads. */
#include "export/export.h"
#include "support/messages.h"

#include "export/lcov_facts.h"
#include "export/lcov_rules.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void write_functions(FILE *out, const fact *items, size_t count) {
  for (size_t i = 0; i < 2 * count; i++) {
    const fact *function = &items[i % count];
    if (i < count)
      fprintf(out, "FN:%" PRIu32 ",", function->position.line);
    else
      fprintf(out, "FNDA:%" PRIu64 ",", function->count);
    print_text_without(out, function->name, ",");
    fputc('\n', out);
  }
}

static void write_branches(FILE *out, const fact *items, size_t count) {
  for (size_t i = 0, decision = 0; i < count; i++) {
    if (i && !items[i].outcome)
      decision = items[i].position.line == items[i - 1].position.line ? decision + 1 : 0;
    fprintf(out, "BRDA:%" PRIu32 ",%zu,%" PRIu32 ",", items[i].position.line, decision,
            items[i].outcome);
    if (items[i].was_reached)
      fprintf(out, "%" PRIu64 "\n", items[i].count);
    else
      fputs("-\n", out);
  }
}

static void write_lines(FILE *out, const fact *items, size_t count) {
  for (size_t i = 0; i < count; i++)
    fprintf(out, "DA:%" PRIu32 ",%" PRIu64 "\n", items[i].position.line, items[i].count);
}

/* Writes the section of the first fact's file, and returns the first fact of the next. */
static const fact *write_section(FILE *out, const fact *next, const fact *end) {
  static const struct {
    const char *total;
    void (*write)(FILE *, const fact *, size_t);
  } parts[] = {[FUNCTION] = {"FN", write_functions},
               [BRANCH] = {"BR", write_branches},
               [LINE] = {"L", write_lines}};
  const char *file = next->position.file;
  fputs("TN:\nSF:", out);
  print_text(out, file);
  fputc('\n', out);
  for (fact_type type = FUNCTION; type <= LINE; type++) {
    const fact *first = next;
    size_t hit = 0;
    for (; next < end && next->type == type && strcmp(next->position.file, file) == 0; next++)
      hit += next->count != 0;
    parts[type].write(out, first, (size_t)(next - first));
    fprintf(out, "%sF:%td\n%sH:%zu\n", parts[type].total, next - first, parts[type].total, hit);
  }
  fputs("end_of_record\n", out);
  return next;
}

static bool write_lcov(FILE *out, fb_profile *profile, const fb_function *const *functions,
                       size_t count) {
  (void)profile;
  fact_list facts = collect_facts(functions, count);
  if (!facts.count) {
    fail("the feedback has no source positions, which lcov needs; Open64's files never have them");
    return false;
  }
  make_consistent(&facts);
  for (const fact *next = facts.items, *end = next + facts.count; next < end;)
    next = write_section(out, next, end);
  free(facts.items);
  return true;
}

static const export_format lcov_format = {.name = "lcov",
                                          .summary =
                                              "Line, function and branch coverage, for genhtml",
                                          .write = write_lcov};
REGISTER_FORMAT(lcov_format)
