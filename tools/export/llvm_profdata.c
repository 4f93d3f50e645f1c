/* Clang's front-end profile, for -fprofile-use. The training build has worked out each function's
 * hash and counters. This writes them in LLVM's text format, and has llvm-profdata index that. */
#include "export/export.h"

#include "driver/cc_toolchain.h"
#include "support/count.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/process.h"
#include "support/text.h"
#include "support/text_file.h"
#include "support/tool_path.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED = 20 };

/* LLVM leaves a function out of the profile's summary if its hash has this bit. Only from version
 * 13 of the format on does Clang avoid that, by clearing the top four bits. */
static const uint64_t context_bit = UINT64_C(1) << 60;
static const uint64_t portable_bits = (UINT64_C(1) << 60) - 1;

typedef struct {
  const fb_function *const *next;
  const fb_function *const *end;
} function_range;

typedef struct {
  FILE *text;
  size_t written;
  size_t left_out;
} conversion;

static const char *name_of(const fb_function *function) {
  return fb_function_identity(function)->name;
}

/* Both lists are sorted by name. */
static function_range take_named(function_range *list, const char *name) {
  while (list->next < list->end && strcmp(name_of(*list->next), name) < 0)
    list->next++;
  function_range taken = {list->next, list->next};
  while (taken.end < list->end && strcmp(name_of(*taken.end), name) == 0)
    taken.end++;
  list->next = taken.end;
  return taken;
}

static uint64_t invocations_of(function_range list) {
  uint64_t sum = 0;
  for (; list.next < list.end; list.next++)
    sum = fb_add_counts(sum, fb_function_invocations(*list.next));
  return sum;
}

static void leave_out(conversion *job, const char *name, const char *cause) {
  if (job->left_out++ >= MOST_NAMED)
    return;
  char *message = formatted("%s is left out, because %s", name, cause);
  print_warning(message);
  free(message);
}

/* The text format takes a line for a name, unless it starts as a comment or a header does. */
static bool can_be_written(const fb_identity *identity) {
  const char *start = *identity->position.file ? identity->position.file : identity->name;
  return *start && !strchr("#:", *start) && !strpbrk(identity->name, "\r\n") &&
         !strpbrk(identity->position.file, "\r\n");
}

static void write_record(FILE *text, const fb_identity *identity, uint64_t hash,
                         const fb_record *counters) {
  const char *file = identity->position.file;
  fprintf(text, "%s%s%s\n%" PRIu64 "\n%" PRIu32 "\n", file, *file ? ":" : "", identity->name, hash,
          counters->entry_count);
  /* LLVM gives the two largest counts a meaning of their own. */
  for (uint32_t i = 0; i < counters->entry_count; i++) {
    uint64_t count = counters->entries[i].count;
    fprintf(text, "%" PRIu64 "\n", count < UINT64_MAX - 2 ? count : UINT64_MAX - 2);
  }
  fputc('\n', text);
}

static void write_function(conversion *job, const fb_function *function) {
  const fb_identity *identity = fb_function_identity(function);
  const fb_table *table = fb_function_find_table(function, FB_REGIONS);
  const fb_record *counters = table->records;
  if (table->record_count != 1 || counters->count_count != 1 || !counters->entry_count)
    return;
  if (fb_function_table_count(function) > 1) {
    leave_out(job, identity->name, "it was built in several ways that Clang cannot tell apart");
  } else if (counters->counts[0]) {
    leave_out(job, identity->name, "it ran code for which Clang has a counter and instr has none");
  } else if (!can_be_written(identity)) {
    leave_out(job, identity->name, "llvm-profdata cannot read its name or its file's");
  } else {
    write_record(job->text, identity, identity->checksum, counters);
    if (identity->checksum & context_bit)
      write_record(job->text, identity, identity->checksum & portable_bits, counters);
    job->written++;
  }
}

static void write_text(conversion *job, function_range functions, function_range regions) {
  fputs(":fe\n", job->text);
  while (functions.next < functions.end) {
    const char *name = name_of(*functions.next);
    uint64_t calls = invocations_of(take_named(&functions, name));
    function_range own = take_named(&regions, name);
    if (invocations_of(own) < calls)
      leave_out(job, name, "Clang's counters are not known for some or all of its calls");
    else
      for (; own.next < own.end; own.next++)
        write_function(job, *own.next);
  }
  if (job->left_out > MOST_NAMED) {
    char *message = formatted("%zu functions are left out in all", job->left_out);
    print_warning(message);
    free(message);
  }
}

static bool copy_file_to(const char *path, FILE *out) {
  size_t size = 0;
  fb_error error;
  char *bytes = read_text_file(path, &size, &error);
  if (!bytes)
    return !fail(error.message);
  fwrite(bytes, 1, size, out);
  free(bytes);
  return true;
}

/* The previous version of the indexed format is 11 for both LLVM 19 and 22, so both can read it. */
static bool index_text(const char *text, const char *indexed) {
  toolchain tools;
  char *tool = find_toolchain(NULL, &tools) ? tool_path(tools.clang, NULL, "llvm-profdata") : NULL;
  free_toolchain(&tools);
  if (!tool)
    return false;
  char *words[] = {tool,         "merge", "--write-prev-version", "-o", (char *)indexed,
                   (char *)text, NULL};
  int status = run_program(words, NULL, NULL);
  if (status > 0)
    fail_because(tool, "it could not index the profile");
  free(tool);
  return status == 0;
}

static bool convert(function_range functions, function_range regions, const char *text_path) {
  conversion job = {.text = fopen(text_path, "we")};
  if (!job.text)
    return fail_on(text_path);
  write_text(&job, functions, regions);
  bool is_whole = !ferror(job.text);
  if (fclose(job.text) != 0 || !is_whole)
    return fail_on(text_path);
  if (!job.written)
    fail("no function's counts can be given to Clang");
  return job.written != 0;
}

static bool write_profdata(FILE *out, fb_profile *profile, const fb_function *const *functions,
                           size_t count) {
  const fb_function *const *regions = NULL;
  size_t region_count = 0;
  fb_error error;
  if (fb_profile_regions(profile, &regions, &region_count, &error) != FB_OK)
    return !fail(error.message);
  if (!region_count)
    return !fail("the feedback does not have Clang's counters; train a program that this version "
                 "of instr has compiled from source");
  char *scratch = make_scratch_folder();
  if (!scratch)
    return false;
  char *text = formatted("%s/profile.proftext", scratch);
  char *indexed = formatted("%s/profile.profdata", scratch);
  bool done = convert((function_range){functions, functions + count},
                      (function_range){regions, regions + region_count}, text) &&
              index_text(text, indexed) && copy_file_to(indexed, out);
  free(indexed);
  free(text);
  remove_scratch_folder(scratch);
  return done;
}

static const export_format profdata_format = {
    .name = "llvm-profdata",
    .summary = "Clang's own profile, with exact counts, for clang -fprofile-use",
    .write = write_profdata};
REGISTER_FORMAT(profdata_format)
