#include "driver/choices.h"

#include "abi/transform_names.h"
#include "support/messages.h"
#include "support/text.h"

#include <libiberty/libiberty.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Those that change only the link come first, as they are the quickest to try. With feedback, LLVM
 * optimises cold code for size, so the rest act on the code that ran. */
static const choice table[] = {
    {"allocator", "mimalloc", .link_option = "--instr-allocator=mimalloc"},
    {"allocator", "system", .link_option = "--instr-allocator=system"},
    {"huge-pages", "off", .link_option = "--instr-no-huge-pages"},
    {"lto", "full", .link_option = "--instr-lto=full"},
    {"lto", "thin", .link_option = "--instr-lto=thin"},
    {"lto", "none", .link_option = "--instr-no-lto"},
    {"level", "O3", .instead_of_o2 = "-O3"},
    /* LLVM's estimate leaves out latency, so straight-line code that barely gains by it may lose.
     */
    {"vectorising", "less", .llvm_options = {"-slp-threshold=1"}},
    /* LLVM inlines a hot call if its savings, times 8, outweigh its size. Only without that
     * analysis does it go by a threshold, of 3000. */
    {"inlining", "more", .llvm_options = {"-inline-savings-multiplier=64"}},
    {"inlining", "less",
     .llvm_options = {"-inline-enable-cost-benefit-analysis=false", "-hot-callsite-threshold=500"}},
    {"unrolling", "off", .clang_option = "-fno-unroll-loops"},
    {"unrolling", "more",
     .llvm_options = {"-unroll-threshold=600", "-unroll-partial-threshold=120", "-unroll-runtime"}},
};
static const char *const transformations[] = {INSTR_TRANSFORM_NAMES};

enum {
  TABLE_SIZE = sizeof table / sizeof *table,
  CHOICE_COUNT = TABLE_SIZE + sizeof transformations / sizeof *transformations
};
_Static_assert(CHOICE_COUNT <= sizeof(choice_set) * CHAR_BIT, "a set has a bit for each choice");

size_t count_choices(void) {
  return CHOICE_COUNT;
}

choice choice_at(size_t number) {
  return number < TABLE_SIZE
             ? table[number]
             : (choice){transformations[number - TABLE_SIZE], "off", .is_transformation = true};
}

static choice_set only(size_t number) {
  return (choice_set)1 << number;
}

choice_set choices_named(const char *name) {
  choice_set named = 0;
  for (size_t i = 0; i < CHOICE_COUNT; i++)
    if (strcasecmp(choice_at(i).name, name) == 0)
      named |= only(i);
  return named;
}

choice_set toggle_choice(choice_set set, size_t number) {
  return (set & ~choices_named(choice_at(number).name)) | (~set & only(number));
}

bool differ_only_in_link(choice_set first, choice_set second) {
  for (size_t i = 0; i < CHOICE_COUNT; i++)
    if (has_choice(first ^ second, i) && !choice_at(i).link_option)
      return false;
  return true;
}

static char *refuse_name(const char *name) {
  char *message = formatted("no choice is called '%s'; expected %s", name, choice_at(0).name);
  for (size_t i = 1; i < CHOICE_COUNT; i++)
    if (strcmp(choice_at(i).name, choice_at(i - 1).name) != 0)
      message = reconcat(message, message, ", ", choice_at(i).name, NULL);
  return message;
}

static char *refuse_value(const char *name, const char *value) {
  char *message = formatted("'%s' cannot be '%s'; expected default", name, value);
  for (size_t i = 0; i < CHOICE_COUNT; i++)
    if (has_choice(choices_named(name), i))
      message = reconcat(message, message, ", ", choice_at(i).value, NULL);
  return message;
}

char *read_choice(choice_reading *reading, char *text) {
  char *rest = text;
  const char *name = trim(strsep(&rest, "="));
  if (!rest)
    return formatted("expected NAME = VALUE, not '%s'", name);
  const char *value = trim(rest);
  choice_set named = choices_named(name);
  if (!named)
    return refuse_name(name);
  choice_set made = 0;
  for (size_t i = 0; i < CHOICE_COUNT; i++)
    if (has_choice(named, i) && strcasecmp(choice_at(i).value, value) == 0)
      made = only(i);
  if (!made && strcasecmp(value, "default") != 0)
    return refuse_value(name, value);
  if (reading->decided & named && (reading->made & named) != made)
    return formatted("'%s' already has another value; keep only one of them", name);
  reading->made |= made;
  reading->decided |= named;
  return NULL;
}

char *list_choices(choice_set set) {
  char *list = NULL;
  for (size_t i = 0; i < CHOICE_COUNT; i++)
    if (has_choice(set, i))
      list = reconcat(list, list ? list : "", list ? "," : "", choice_at(i).name, "=",
                      choice_at(i).value, NULL);
  return list ? list : xstrdup("none");
}

bool read_choice_list(const char *list, choice_set *set) {
  choice_reading reading = {0};
  char *copy = xstrdup(list);
  char *problem = NULL;
  for (char *rest = strcmp(list, "none") != 0 ? copy : NULL; rest && !problem;)
    problem = read_choice(&reading, strsep(&rest, ","));
  bool is_read = !problem || fail_because("--choices", problem);
  free(problem);
  free(copy);
  *set = reading.made;
  return is_read;
}
