#include "driver/choices_file.h"

#include "support/file.h"
#include "support/messages.h"
#include "support/text.h"
#include "support/text_file.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char byte_order_mark[] = "\xEF\xBB\xBF";
static const char heading[] =
    "# The choices of 'instr pgo --tune', which builds with the feedback beside this file repeat.\n"
    "# Each is a line NAME = VALUE. Delete a line, or the file, to go back to the default.\n";

/* The caller frees the text. On failure, returns NULL. */
static char *read_text(const char *path) {
  size_t size = 0;
  fb_error error;
  char *text = read_text_file(path, &size, &error);
  if (text && strlen(text) == size)
    return text;
  if (text)
    fail_because(path, "not plain text; save it as UTF-8");
  else
    fail(error.message);
  free(text);
  return NULL;
}

static char *first_line(char *text) {
  size_t length = strlen(byte_order_mark);
  return strncmp(text, byte_order_mark, length) == 0 ? text + length : text;
}

/* Cuts a line off *rest, whichever system's line ending it has. */
static char *take_line(char **rest) {
  char *line = *rest;
  char *end = line + strcspn(line, "\r\n");
  *rest = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
  *end = '\0';
  return line;
}

static bool read_file(const char *path, choice_reading *reading) {
  char *text = read_text(path);
  if (!text)
    return false;
  char *problem = NULL;
  size_t number = 0;
  for (char *rest = first_line(text); *rest && !problem; number++) {
    char *line = take_line(&rest);
    line = trim(strsep(&line, "#"));
    problem = *line ? read_choice(reading, line) : NULL;
  }
  char *place = formatted("%s:%zu", path, number);
  bool is_read = !problem || fail_because(place, problem);
  free(place);
  free(problem);
  free(text);
  return is_read;
}

bool read_choice_files(const path_list *files, choice_set *set) {
  choice_reading reading = {0};
  for (size_t i = 0; i < files->count; i++)
    if (!read_file(files->paths[i], &reading))
      return false;
  *set = reading.made;
  return true;
}

static bool is_about(const char *line, choice_set choices) {
  char *name = xstrndup(line, strcspn(line, "=#"));
  bool found = choices_named(trim(name)) & choices;
  free(name);
  return found;
}

bool update_choice_file(const char *path, choice_set old, choice_set set) {
  bool exists = access(path, F_OK) == 0;
  if (exists && old == set)
    return true;
  char *before = exists ? read_text(path) : xstrdup(heading);
  if (!before)
    return false;
  choice_set changed = exists ? old ^ set : set;
  char *text = xstrdup("");
  for (char *rest = first_line(before); *rest;) {
    const char *line = take_line(&rest);
    if (!is_about(line, changed))
      text = reconcat(text, text, line, "\n", NULL);
  }
  for (size_t i = 0; i < count_choices(); i++)
    if (has_choice(set & changed, i))
      text = reconcat(text, text, choice_at(i).name, " = ", choice_at(i).value, "\n", NULL);
  fb_buffer buffer = {.bytes = (void *)text, .size = strlen(text)};
  fb_error error;
  bool is_written = fb_report(&error, path, fb_file_replace(path, &buffer, 1)) == FB_OK;
  if (!is_written)
    fail(error.message);
  free(text);
  free(before);
  return is_written;
}
