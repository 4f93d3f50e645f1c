#include "driver/cc_profile_flags.h"

#include "abi/profile_files.h"
#include "driver/cc_link_inputs.h"
#include "driver/object_files.h"
#include "support/text_file.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Each list has shell patterns, separated by spaces. */
static const char generates[] = "-fprofile-generate -fprofile-generate=* -fprofile-instr-generate "
                                "-fprofile-instr-generate=*";
static const char stops_generating[] = "-fno-profile-generate -fno-profile-instr-generate";
static const char uses[] =
    "-fprofile-use -fprofile-use=* -fprofile-instr-use -fprofile-instr-use=*";
static const char stops_using[] = "-fno-profile-use -fno-profile-instr-use";
/* They make counts exact under threads, or make up for that they are not. */
static const char needless[] = "-fprofile-update=* -fprofile-correction";

/* The last of each kind of flag, or NULL. */
typedef struct {
  const char *generate;
  const char *use;
  bool maps_coverage;
} profile_flags;

static profile_flags find_flags(const compiler_arguments *line) {
  profile_flags found = {0};
  for (char **at = line->words + 1; *at && strcmp(*at, "--") != 0; at++) {
    if (is_among(*at, generates) || is_among(*at, stops_generating))
      found.generate = is_among(*at, generates) ? *at : NULL;
    else if (is_among(*at, uses) || is_among(*at, stops_using))
      found.use = is_among(*at, uses) ? *at : NULL;
    else if (is_among(*at, "-fcoverage-mapping -fno-coverage-mapping"))
      found.maps_coverage = is_among(*at, "-fcoverage-mapping");
  }
  return found;
}

static const char *value_of_flag(const char *flag) {
  return strchr(flag, '=') ? strchr(flag, '=') + 1 : "";
}

/* The defaults are Clang's. One form names a file, and the other a folder. */
static char *pattern_for(const char *flag) {
  const char *value = value_of_flag(flag);
  if (is_among(flag, "-fprofile-instr-*"))
    return xstrdup(*value ? value : "default.profraw");
  return concat(value, *value ? "/" : "", "default_%m.profraw", NULL);
}

static char *feedback_for(const char *flag) {
  const char *value = value_of_flag(flag);
  struct stat status;
  bool is_file = *value && (stat(value, &status) != 0 || !S_ISDIR(status.st_mode));
  return is_file ? xstrdup(value) : concat(value, *value ? "/" : "", "default.profdata", NULL);
}

static bool is_llvm_profile(const char *path) {
  return file_starts_with(path, "\377lprofi\201");
}

static bool note_llvm_counters(void *found, const object_file *object) {
  static const char name[] = "__llvm_prf_";
  *(bool *)found |= object->elf ? find_section(object, "__llvm_prf_*", NULL) != NULL
                                : memmem(object->bytes, object->size, name, strlen(name)) != NULL;
  return true;
}

/* The link of a coverage build often lacks -fcoverage-mapping, so only its objects tell. A shared
 * library has brought Clang's runtime with it. */
static bool links_llvm_counters(const compiler_arguments *line) {
  bool found = false;
  path_list inputs = line->links ? link_inputs_of(line) : (path_list){0};
  for (size_t i = 0; i < inputs.count && !found; i++)
    if (!is_linked_file(inputs.paths[i]))
      visit_objects(inputs.paths[i], note_llvm_counters, &found);
  free_paths(&inputs);
  return found;
}

static word_list translated(const compiler_arguments *line, profile_flags flags,
                            const char *feedback) {
  word_list words = {0};
  add_word(&words, line->words[0]);
  if (flags.generate) {
    char *pattern = pattern_for(flags.generate);
    add_joined(&words, "-fplugin-arg-instr-create=" INSTR_PATTERN_PREFIX, pattern);
    free(pattern);
  }
  if (feedback)
    add_joined(&words, "-fplugin-arg-instr-use=", feedback);
  for (char **at = line->words + 1; *at; at++)
    if (!is_among(*at, generates) && !is_among(*at, uses) && !is_among(*at, needless))
      add_word(&words, *at);
  return words;
}

void translate_profile_flags(word_list *words) {
  compiler_arguments line = read_compiler_arguments(words->words);
  profile_flags flags = find_flags(&line);
  char *feedback = flags.use ? feedback_for(flags.use) : NULL;
  if ((flags.generate || flags.use) && !line.is_training && !line.uses_feedback &&
      !flags.maps_coverage && !(feedback && is_llvm_profile(feedback)) &&
      !(flags.generate && links_llvm_counters(&line))) {
    freeargv(words->words);
    *words = translated(&line, flags, feedback);
  }
  free(feedback);
  free_compiler_arguments(&line);
}
