#include "report/remark_files.h"

#include "abi/remarks.h"
#include "driver/cc_toolchain.h"
#include "remarks/reader.h"
#include "support/count.h"
#include "support/dynamic_array.h"
#include "support/folder.h"
#include "support/gzip_file.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/text.h"

#include <ctype.h>
#include <dlfcn.h>
#include <string.h>

typedef struct {
  const place_index *places;
  decision_list *found;

  const char *path;
  bool has_saved_ir;
  char *obstacle; /* The vectoriser gives its reasons first, and then names the loop. */
  bool has_failed;
} reading;

static bool is_compilation_file(const char *path) {
  return fb_has_suffix(path, INSTR_COMPILE_REMARKS) ||
         fb_has_suffix(path, INSTR_COMPILE_REMARKS GZIP_SUFFIX);
}

bool is_remark_file(const char *path) {
  return is_compilation_file(path) ||
         (strstr(basename(path), INSTR_LINK_REMARKS) &&
          (fb_has_suffix(path, ".yaml") || fb_has_suffix(path, ".yaml" GZIP_SUFFIX)));
}

static bool is(remark_text text, const char *wanted) {
  return strlen(wanted) == (size_t)text.size && memcmp(text.bytes, wanted, strlen(wanted)) == 0;
}

/* LLVM's reader leaves YAML's quoting in place, except for the single quotes at the ends. */
static char *copy_of(remark_text text) {
  bool is_quoted = text.size > 1 && text.bytes[0] == '"' && text.bytes[text.size - 1] == '"';
  char *copy = allocate((size_t)text.size + 1, 1);
  char *end = copy;
  for (int i = is_quoted; i < text.size - is_quoted; i++) {
    i += i + 1 < text.size && text.bytes[i] == (is_quoted ? '\\' : '\'') &&
         strchr(is_quoted ? "\\\"" : "'", text.bytes[i + 1]);
    *end++ = text.bytes[i];
  }
  return copy;
}

static bool names_callee(const remark_argument *argument) {
  return is(argument->key, "Callee") || is(argument->key, "DirectCallee") ||
         is(argument->key, "TargetFunction");
}

static void print_demangled(FILE *out, char *text) {
  for (char *word; (word = strsep(&text, " "));) {
    char *name = brief_name(word);
    fprintf(out, "%s%s", strncmp(word, "_Z", 2) == 0 ? name : word, text ? " " : "");
    free(name);
  }
}

static char *message_of(const remark *item) {
  /* LLVM's own text names the target by a hash. */
  if (is(item->name, "NoTargetDef"))
    return formatted("indirect call not promoted, as its usual target is defined in another file");
  char *text = NULL;
  size_t size = 0;
  FILE *out = checked(open_memstream(&text, &size));
  for (size_t i = 0; i < item->argument_count; i++) {
    const remark_argument *argument = &item->arguments[i];
    /* The rest lists the inline stack, or is no part of the message. */
    if (is(argument->value, " at callsite ") || is(argument->key, INSTR_REMARK_TIMES))
      break;
    char *value = copy_of(argument->value);
    bool is_symbol = names_callee(argument) || is(argument->key, "Caller");
    if (is_symbol)
      value[strcspn(value, ".")] = '\0';
    print_demangled(out, value);
    free(value);
  }
  return checked(fclose(out) == 0 ? text : NULL);
}

/* Returns how often the code that a remark is about ran, or 0 if it does not say. */
static uint64_t hotness_of(const remark *item) {
  uint64_t times = item->hotness;
  for (size_t i = 0; i < item->argument_count; i++) {
    if (!is(item->arguments[i].key, INSTR_REMARK_TIMES))
      continue;
    char *digits = copy_of(item->arguments[i].value);
    if (!parse_decimal(digits, '\0', &times))
      times = 0;
    free(digits);
  }
  return times;
}

/* These transformations change a whole function, so they are at most as hot as its hottest line. */
static bool is_about_function(const remark *item) {
  return is(item->pass, "instr") &&
         (is(item->name, "alignment") || is(item->name, "avx2") || is(item->name, "cmov") ||
          is(item->name, "jumps") || is(item->name, "late") || is(item->name, "registers"));
}

static place place_of_function(const place_index *places, const remark *item, bool at_entry) {
  char *file = copy_of(item->place.file);
  char *symbol = copy_of(item->function);
  const graph_node *node = find_function(places->graph, symbol, file);
  free(symbol);
  free(file);
  if (!node || !find_place(places, node->position.file, node->position.line, "").owner)
    return (place){0};
  place where = {node, node->position.file, node->position.line, node->invocations};
  for (size_t i = 0; !at_entry && i < node->lines.count; i++)
    if (node->lines.lines[i].executions > where.executions)
      where.executions = node->lines.lines[i].executions;
  return where;
}

static place place_of(const place_index *places, const remark *item) {
  if (is_about_function(item))
    return place_of_function(places, item, is(item->name, "alignment"));
  char *file = copy_of(item->place.file);
  char *symbol = copy_of(item->function);
  place where = find_place(places, file, item->place.line, symbol);
  free(symbol);
  free(file);
  return where;
}

/* A line may hold several calls, or a call that seldom runs. Returns false if this one is of no
 * interest, as it never ran or its callee has no source to inline. */
static bool narrow_to_call(const call_graph *graph, const remark *item, decision *own) {
  const graph_node *callee = find_function(graph, own->subject, own->where.file);
  if (callee ? !callee->invocations : is(item->name, "NoDefinition"))
    return false;
  uint64_t count = 0;
  for (size_t i = 0; i < own->where.owner->call_count; i++) {
    const graph_call *call = &own->where.owner->calls[i];
    if (call->position.line == own->where.line && call->position.column == own->column &&
        is_symbol_of(&graph->nodes[call->callee], own->subject))
      count = fb_add_counts(count, call->count);
  }
  /* The call may be another instance's, or be under an alias. LLVM knows whether it ran. */
  if (!count && callee && item->hotness && strncmp(own->subject, "_Z", 2) == 0)
    count =
        callee->invocations < own->where.executions ? callee->invocations : own->where.executions;
  own->where.executions = count;
  return count > 0;
}

/* A remark on a loop is on its first line or in its body, which may be a function that was inlined
 * there. Returns false for a miss of no interest: a loop made by `goto`, or one with few trips. */
static bool narrow_to_loop(const place_index *places, const remark *item, decision *own) {
  enum { FEWEST_TRIPS = 4 };
  const fb_table *loops = fb_function_find_table(own->where.owner->function, FB_LOOP);
  const fb_record *loop = NULL;
  for (uint32_t i = 0; i < loops->record_count; i++) {
    const fb_record *other = &loops->records[i];
    if (other->position.line <= own->where.line &&
        strcmp(other->position.file, own->where.file) == 0 &&
        (!loop || other->position.line > loop->position.line))
      loop = other;
  }
  if (loop && (own->by == BY_INSTR || loop->position.line == own->where.line)) {
    own->where.executions = loop->counts[FB_ITERATE];
    return !own->is_missed || loop->counts[FB_ITERATE] / FEWEST_TRIPS > loop->counts[FB_POSITIVE];
  }
  own->where = place_of_function(places, item, true);
  own->column = 0;
  return own->where.owner && !own->is_missed;
}

/* The remarks on several copies of one site differ only in their figures. */
static char *without_digits(const char *text) {
  char *copy = allocate(strlen(text) + 1, 1);
  for (char *end = copy; *text; text++)
    if (!isdigit((unsigned char)*text))
      *end++ = *text;
  return copy;
}

static void add_decision(reading *state, const remark *item, decider by) {
  decision own = {.where = place_of(state->places, item),
                  .column = is_about_function(item) ? 0 : item->place.column,
                  .by = by,
                  .is_missed = item->kind == REMARK_MISSED,
                  .is_from_link = !is_compilation_file(state->path),
                  .is_provisional = state->has_saved_ir,
                  .hotness = hotness_of(item)};
  /* `untrained` is the one decision about code that never ran. */
  bool matters = own.where.owner && (own.where.executions || by == BY_INSTR);
  if (matters && (by == BY_VECTORISER || is(item->name, "loops")))
    matters = narrow_to_loop(state->places, item, &own);
  for (size_t i = 0; i < item->argument_count; i++) {
    if (matters && !own.subject && names_callee(&item->arguments[i])) {
      own.subject = copy_of(item->arguments[i].value);
      own.subject[strcspn(own.subject, ".")] = '\0';
      matters = narrow_to_call(state->places->graph, item, &own);
    }
  }
  if (!matters) {
    free(own.subject);
    return;
  }
  bool has_obstacle = by == BY_VECTORISER && own.is_missed && state->obstacle;
  own.text = has_obstacle ? formatted("%s", state->obstacle) : message_of(item);
  /* Another copy of the line may have run. */
  if (is(item->name, "untrained"))
    own.where.executions = 0;
  if (!own.subject)
    own.subject = without_digits(by == BY_INSTR ? own.text : "");
  APPENDED(state->found->items, state->found->count) = own;
}

static void take_remark(void *context, const remark *item) {
  static const char *const passes[DECIDERS] = {"instr", "inline", "loop-vectorize",
                                               "pgo-icall-prom"};
  reading *state = context;
  decider by = 0;
  while (by < DECIDERS && !is(item->pass, passes[by]))
    by++;
  if (by == DECIDERS || is(item->name, "InterleavingNotBeneficial") ||
      is(item->name, "AllDisabled") || is(item->name, "UnableToFindTarget"))
    return;
  state->has_saved_ir |= is(item->name, INSTR_SAVED_IR_REMARK);
  if (item->kind == REMARK_ANALYSIS) {
    if (by == BY_VECTORISER && !state->obstacle)
      state->obstacle = message_of(item);
    return;
  }
  add_decision(state, item, by);
  free(state->obstacle);
  state->obstacle = NULL;
}

static void fail_to_parse(void *context, const char *message) {
  reading *state = context;
  message += strspn(message, "\n");
  char *cause = formatted("not a remark file in YAML: %.*s", (int)strcspn(message, "\n"), message);
  state->has_failed = !fail_because(state->path, cause);
  free(cause);
}

static void read_file(reading *state, remark_parser *parse, const char *path) {
  size_t size = 0;
  fb_error error;
  char *yaml = read_gzip_or_text_file(path, &size, &error);
  state->path = path;
  state->has_saved_ir = false;
  if (!yaml)
    state->has_failed = fail(error.message);
  else if (size)
    parse(yaml, size, &(remark_visitor){take_remark, fail_to_parse, state});
  free(yaml);
  free(state->obstacle);
  state->obstacle = NULL;
}

static remark_parser *load_parser(void) {
  char *prefix = find_prefix();
  if (!prefix)
    return NULL;
  char *path = formatted("%s/lib/instr/remarks.so", prefix);
  void *module = dlopen(path, RTLD_LAZY);
  void *parser = module ? dlsym(module, "instr_parse_remarks") : NULL;
  if (!parser)
    fail_because("cannot load LLVM's reader of remarks", dlerror());
  free(path);
  free(prefix);
  return (remark_parser *)parser;
}

bool read_remark_files(const path_list *files, const place_index *places, decision_list *found) {
  reading state = {.places = places, .found = found};
  remark_parser *parse = load_parser();
  for (size_t i = 0; parse && !state.has_failed && i < files->count; i++)
    read_file(&state, parse, files->paths[i]);
  return parse && !state.has_failed;
}

void free_decisions(decision_list *list) {
  for (size_t i = 0; i < list->count; i++) {
    free(list->items[i].subject);
    free(list->items[i].text);
  }
  free(list->items);
}
