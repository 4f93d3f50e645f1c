#include "storage/profile_file.h"

#include "abi/profile_files.h"
#include "os/process.h"
#include "os/strings.h"

#include <stdlib.h>
#include <sys/utsname.h>

/* In an expanded pattern this stands for the image's number. */
static const char number_mark = '\1';

static const char discard[] = "/dev/null";

/* Returns NULL if the image has none, or if INSTR_FEEDBACK overrides it. */
static const char *chosen_pattern(const char *compiled_in) {
  size_t length = sizeof INSTR_PATTERN_PREFIX - 1;
  const char *own_folder = secure_getenv("INSTR_FEEDBACK");
  if ((own_folder && own_folder[0]) || !compiled_in || string_length(compiled_in) < length ||
      !bytes_equal(compiled_in, INSTR_PATTERN_PREFIX, length))
    return NULL;
  const char *pattern = secure_getenv("LLVM_PROFILE_FILE");
  return pattern && pattern[0] ? pattern : compiled_in + length;
}

/* Clang needs %p so that processes do not overwrite each other. Ours add to one file, which takes
 * far less space, so %p is the same as %m. Counting is always continuous, so %c asks for nothing.
 */
static void add_specifier(struct text *text, char letter, bool is_in_name) {
  if (letter == 'h') {
    struct utsname names;
    text_add(text, SYS(uname, &names) == 0 ? names.nodename : "");
  } else if (letter == 't') {
    const char *folder = secure_getenv("TMPDIR");
    text_add(text, folder && folder[0] ? folder : "/tmp");
  } else if (letter != 'c') {
    text_add_bytes(text, is_in_name ? &number_mark : "0", 1);
  }
}

static char *expand(const char *pattern) {
  static char path[PATH_MAX + 1];
  struct text text = text_start(path, sizeof path);
  const char *name = path_basename(pattern);
  for (const char *at = pattern; *at; at++) {
    const char *letter = at + 1;
    while (*at == '%' && *letter >= '0' && *letter <= '9')
      letter++;
    if (*at == '%' && *letter && *letter != '/')
      add_specifier(&text, *(at = letter), letter >= name);
    else
      text_add_bytes(&text, at, 1);
  }
  return path;
}

const char *profile_file_folder(const char *compiled_in) {
  const char *pattern = chosen_pattern(compiled_in);
  if (!pattern)
    return compiled_in;
  /* That is no folder, so nothing is counted, which is what the user asks for. */
  if (string_equal(pattern, discard)) {
    this_process->warned = true;
    return discard;
  }
  char *path = expand(pattern);
  path[path_basename(path) - path] = '\0';
  return path[0] ? path : ".";
}

void profile_file_pattern(const char *compiled_in, char pattern[FILE_NAME_SIZE]) {
  struct text text = text_start(pattern, FILE_NAME_SIZE);
  const char *chosen = chosen_pattern(compiled_in);
  if (chosen)
    text_add(&text, path_basename(expand(chosen)));
}

bool profile_file_name(char name[FILE_NAME_SIZE], const char *pattern, const char *stem,
                       uint64_t hash, unsigned number) {
  if (!pattern[0]) {
    file_name(name, stem, hash, number);
    return true;
  }
  const char *extension = pattern + string_length(pattern);
  bool is_numbered = false;
  for (const char *at = pattern; *at; at++) {
    is_numbered |= *at == number_mark;
    if (*at == '.')
      extension = at;
  }
  struct text text = text_start(name, FILE_NAME_SIZE - sizeof ".tmp");
  for (const char *at = pattern; at == pattern || at[-1]; at++) {
    if (at == extension && number && !is_numbered) {
      text_add(&text, INSTR_SIBLING_MARK);
      text_add_hash(&text, hash + number);
    }
    if (*at == number_mark)
      text_add_number(&text, (uintptr_t)(hash + number), 10);
    else if (*at)
      text_add_bytes(&text, at, 1);
  }
  return !text.cut;
}
