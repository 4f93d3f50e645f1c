/* perf can give lines itself, but through GNU addr2line, which misses many of those that LTO
 * leaves. */
#include "report/perf_lines.h"

#include "driver/cc_toolchain.h"
#include "driver/object_files.h"
#include "support/dynamic_array.h"
#include "support/messages.h"
#include "support/process.h"
#include "support/text.h"
#include "support/text_file.h"
#include "support/tool_path.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum { PAGE_SIZE_IN_BYTES = 4096 };

typedef struct {
  uint64_t address; /* In the image's own terms. */
  place *answer;
  bool is_call;
} question;

typedef struct {
  sampled_address **addresses; /* One image's, by symbol. */
  size_t count;
  question *questions;
  size_t question_count;
} image_search;

static int by_image_and_symbol(const void *left_item, const void *right_item) {
  const sampled_address *left = *(sampled_address *const *)left_item;
  const sampled_address *right = *(sampled_address *const *)right_item;
  int order = strcmp(left->image, right->image);
  return order ? order : strcmp(left->symbol, right->symbol);
}

/* Static functions can share a name, but hardly their place within a page too. */
static void ask_about_symbol(void *context, const GElf_Sym *symbol, const char *name) {
  image_search *search = context;
  if (!name || GELF_ST_TYPE(symbol->st_info) != STT_FUNC || !symbol->st_value)
    return;
  size_t low = 0;
  for (size_t high = search->count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (strcmp(search->addresses[middle]->symbol, name) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  for (; low < search->count && strcmp(search->addresses[low]->symbol, name) == 0; low++) {
    sampled_address *item = search->addresses[low];
    uint64_t address = symbol->st_value + item->offset;
    if (!item->where.owner || (address - item->address) % PAGE_SIZE_IN_BYTES)
      continue;
    if (item->weight)
      APPENDED(search->questions, search->question_count) =
          (question){address, &item->where, false};
    if (item->call_count)
      APPENDED(search->questions, search->question_count) =
          (question){address - 1, &item->call_site, true};
  }
}

static bool ask_about_object(void *context, const object_file *object) {
  visit_symbols(object, ask_about_symbol, context);
  return true;
}

/* `position` is FILE:LINE:COLUMN. Code that the optimiser merged has line 0, but still a function.
 */
static place place_of_frame(const place_index *places, const char *function, char *position) {
  char *colon = strrchr(position, ':');
  if (colon)
    *colon = '\0';
  colon = strrchr(position, ':');
  if (!colon)
    return (place){0};
  *colon = '\0';
  place where = find_place(places, position, (uint32_t)strtoul(colon + 1, NULL, 10), function);
  const graph_node *owner = where.owner ? NULL : find_function(places->graph, function, position);
  return owner ? (place){.owner = owner, .file = owner->position.file} : where;
}

/* An answer has two lines for each inlined function, innermost first, and then a blank one. A call
 * from the C++ library's headers goes to the user's line that they were inlined into. */
static void read_answers(FILE *answers, const image_search *search, const place_index *places) {
  char *lines[2] = {NULL, NULL};
  size_t capacities[2] = {0, 0};
  for (size_t i = 0; i < search->question_count; i++) {
    place where = {0};
    while (getline(&lines[0], &capacities[0], answers) > 1 &&
           getline(&lines[1], &capacities[1], answers) > 0) {
      lines[0][strcspn(lines[0], "\n")] = '\0';
      if (where.owner && !(search->questions[i].is_call && is_library_header(where.file)))
        continue;
      place outer = place_of_frame(places, lines[0], lines[1]);
      if (!where.owner || (outer.line && !is_library_header(outer.file)))
        where = outer;
    }
    if (where.owner)
      *search->questions[i].answer = where;
  }
  free(lines[0]);
  free(lines[1]);
}

static void symbolize(const image_search *search, char *symbolizer, const char *scratch,
                      const place_index *places) {
  char *object = formatted("--obj=%s", search->addresses[0]->image);
  char *list = formatted("@%s/addresses", scratch);
  char *output = formatted("%s/lines", scratch);
  FILE *file = fopen(list + 1, "we");
  for (size_t i = 0; file && i < search->question_count; i++)
    fprintf(file, "0x%" PRIx64 "\n", search->questions[i].address);
  char *words[] = {symbolizer, "--no-debuginfod", "--no-demangle", object, list, NULL};
  if (file && fclose(file) == 0 && run_program(words, output, NULL) == 0 &&
      (file = fopen(output, "re"))) {
    read_answers(file, search, places);
    fclose(file);
  }
  free(output);
  free(list);
  free(object);
}

static void warn_of_no_lines(const char *subject, const char *cause) {
  char *message = formatted("%s: %s, so time is shown only by function", subject, cause);
  print_warning(message);
  free(message);
}

/* Returns NULL after a warning if it is not installed. */
static char *find_symbolizer(void) {
  toolchain tools;
  char *path =
      find_toolchain(NULL, &tools) ? tool_path(tools.clang, NULL, "llvm-symbolizer") : NULL;
  free_toolchain(&tools);
  if (path && strchr(path, '/'))
    return path;
  warn_of_no_lines("llvm-symbolizer", "not installed");
  free(path);
  return NULL;
}

static bool is_as_it_ran(const char *image, const char *samples) {
  struct stat built;
  struct stat sampled;
  if (stat(image, &built) == 0 && stat(samples, &sampled) == 0 &&
      !is_later(built.st_mtim, sampled.st_mtim))
    return true;
  warn_of_no_lines(image, "removed or rebuilt since it was sampled");
  return false;
}

void find_sampled_lines(sampled_address **addresses, size_t count, const char *path,
                        const char *scratch, const place_index *places) {
  char *symbolizer = find_symbolizer();
  sort_items((void *)addresses, count, sizeof *addresses, by_image_and_symbol);
  for (size_t first = 0, end = 0; symbolizer && first < count; first = end) {
    const char *image = addresses[first]->image;
    bool is_program = false;
    for (; end < count && strcmp(addresses[end]->image, image) == 0; end++)
      is_program |= addresses[end]->where.owner != NULL;
    image_search search = {.addresses = addresses + first, .count = end - first};
    if (is_program && is_as_it_ran(image, path) &&
        visit_objects(image, ask_about_object, &search) && search.question_count)
      symbolize(&search, symbolizer, scratch, places);
    free(search.questions);
  }
  free(symbolizer);
}
