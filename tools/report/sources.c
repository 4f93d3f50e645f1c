/* Reads the source files, and checks that each still fits the feedback.
 *
 * Feedback holds no hash of a source file, but it has the line and column of every `if`, loop,
 * operator and call. After an edit that moves code, some of those positions are on the wrong kind
 * of token. An edit that moves nothing can only be noticed by the file's modification time. */
#include "report/sources.h"

#include "support/dynamic_array.h"
#include "support/memory.h"
#include "support/text.h"
#include "support/text_file.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

static char *mapped_path(const char *path, const report_options *options) {
  for (size_t i = 0; i < options->path_map_count; i++) {
    const char *old = options->path_maps[i];
    const char *replacement = strchr(old, '=') + 1;
    size_t length = (size_t)(replacement - 1 - old);
    while (length && old[length - 1] == '/')
      length--;
    if (strncmp(path, old, length) == 0 && path[length] == '/')
      return formatted("%s%s", *replacement ? replacement : ".", path + length);
  }
  return formatted("%s", path);
}

static struct timespec time_of_feedback(const fb_profile *profile) {
  size_t count = 0;
  const char *const *inputs = fb_profile_inputs(profile, &count);
  struct timespec newest = {0};
  struct stat status;
  for (size_t i = 0; i < count; i++)
    if (stat(inputs[i], &status) == 0 && is_later(status.st_mtim, newest))
      newest = status.st_mtim;
  return newest;
}

/* To Clang, CR, LF and CRLF each end a line, and NUL is a blank. */
static void split_lines(source *file, size_t size) {
  char *text = file->text;
  size_t kept = 0;
  for (size_t i = 0; i < size; i++) {
    char next = text[i];
    if (!kept || text[kept - 1] == '\n')
      APPENDED(file->line_starts, file->line_count) = kept;
    if (next == '\r') {
      next = '\n';
      i += text[i + 1] == '\n';
    }
    text[kept++] = next ? next : ' ';
  }
  text[kept] = '\0';
}

static source read_source(const char *path, struct timespec feedback_time) {
  size_t size = 0;
  fb_error error;
  source file = {.text = read_text_file(path, &size, &error)};
  if (!file.text)
    return (source){.problem = formatted("%s", error.message)};
  struct stat status;
  file.is_newer = stat(path, &status) == 0 && is_later(status.st_mtim, feedback_time);
  split_lines(&file, size);
  return file;
}

/* Reads only the files in which some position has a line. Open64's feedback names files, but has no
 * lines. */
static void read_sources(source *sources, const report_subject *subject) {
  const call_graph *graph = &subject->graph;
  struct timespec feedback_time = time_of_feedback(subject->profile);
  for (size_t i = 0; i < graph->function_count; i++) {
    for (size_t j = 0; j < graph->nodes[i].lines.count; j++) {
      const line_cost *cost = &graph->nodes[i].lines.lines[j];
      source *file = &sources[file_number(graph, cost->file)];
      if (!cost->line || !*cost->file || file->text || file->problem)
        continue;
      char *path = mapped_path(cost->file, subject->options);
      *file = read_source(path, feedback_time);
      free(path);
    }
  }
}

static bool is_word_part(char next) {
  return isalnum((unsigned char)next) || next == '_' || next == '$' || next & 0x80;
}

/* `words` is a list such as " if for ". */
static bool is_among(const char *words, const char *token, size_t length) {
  for (const char *at = words; (at = strchr(at, ' ')) && at[1]; at++)
    if (strncmp(at + 1, token, length) == 0 && at[length + 1] == ' ')
      return true;
  return false;
}

/* Whether a token starts at `at` that fits the list `expected`, or any token if that is NULL. Code
 * from a macro has the position of the macro's name, so any identifier but a keyword fits too. */
static bool starts_token(const char *line, const char *at, const char *expected) {
  static const char keywords[] = " if else for while do switch case default return break continue "
                                 "goto int char void const static struct unsigned ";
  if (isspace((unsigned char)*at))
    return false;
  if (!is_word_part(*at))
    return !expected || *at == '\\' || is_among(expected, at, 1);
  /* The body of a defaulted function is at the last letter of `default`. */
  if (!expected && at - line >= 6 && strncmp(at - 6, "default", 7) == 0)
    return true;
  /* A position in the middle of a word is wrong. A non-ASCII byte before it may belong to a byte
   * order mark, so that does not count. */
  if (at > line && is_word_part(at[-1]) && !(at[-1] & 0x80))
    return false;
  size_t length = 0;
  while (is_word_part(at[length]))
    length++;
  return !expected || is_among(expected, at, length) ||
         (!isdigit((unsigned char)*at) && !is_among(keywords, at, length));
}

static bool fits(const source *file, fb_position position, const char *expected) {
  if (position.line > file->line_count)
    return false;
  const char *line = file->text + file->line_starts[position.line - 1];
  if (!position.column)
    return true;
  size_t length = position.line < file->line_count
                      ? file->line_starts[position.line] - file->line_starts[position.line - 1]
                      : strlen(line);
  return position.column <= length && starts_token(line, line + position.column - 1, expected);
}

static void check(source *sources, const call_graph *graph, fb_position position, const char *what,
                  const char *expected) {
  source *file = &sources[file_number(graph, position.file)];
  if (file->text && !file->mismatch && position.line && !fits(file, position, expected))
    file->mismatch =
        formatted("the %s at line %" PRIu32 " is no longer there", what, position.line);
}

static void check_function(source *sources, const call_graph *graph, const graph_node *node) {
  static const struct {
    fb_kind kind;
    const char *what;
    const char *expected;
  } checks[] = {{FB_BRANCH, "branch", " if ? "},
                {FB_LOOP, "loop", " for while do "},
                {FB_SHORT_CIRCUIT, "operator", " & | "},
                {FB_SWITCH, "switch", " switch "},
                {FB_CALL, "call", NULL},
                {FB_BLOCK, "code", NULL}};
  for (size_t i = 0; i < sizeof checks / sizeof *checks; i++) {
    const fb_table *table = fb_function_find_table(node->function, checks[i].kind);
    for (uint32_t j = 0; j < table->record_count; j++)
      check(sources, graph, table->records[j].position, checks[i].what, checks[i].expected);
  }
  for (size_t i = 0; i < node->lines.count; i++)
    check(sources, graph, (fb_position){node->lines.lines[i].file, node->lines.lines[i].line, 0},
          "code", NULL);
}

source *check_sources(const report_subject *subject) {
  const call_graph *graph = &subject->graph;
  source *sources = allocate(graph->file_count, sizeof *sources);
  read_sources(sources, subject);
  for (size_t i = 0; i < graph->function_count; i++)
    check_function(sources, graph, &graph->nodes[i]);
  return sources;
}

void free_sources(source *sources, size_t count) {
  for (size_t i = 0; sources && i < count; i++) {
    free(sources[i].text);
    free(sources[i].line_starts);
    free(sources[i].problem);
    free(sources[i].mismatch);
  }
  free(sources);
}
