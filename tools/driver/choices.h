/* The ways of building that `instr pgo --tune` tries and `instr cc --use` repeats. */
#ifndef INSTR_DRIVER_CHOICES_H
#define INSTR_DRIVER_CHOICES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_LLVM_OPTIONS = 3 };

/* Users know it as `name = value`. Each of the other strings may be NULL. */
typedef struct {
  const char *name;
  const char *value;
  const char *link_option; /* For the link step. A choice that has one changes only the link. */
  const char *clang_option;
  const char *llvm_options[MOST_LLVM_OPTIONS]; /* For both the compiler and the link. */
  const char *instead_of_o2;
  bool is_transformation; /* It turns off the transformation `name`. */
} choice;

/* Choices are numbered in the order in which they are worth trying. */
size_t count_choices(void);
choice choice_at(size_t number);

/* A bit for each choice. Of those with one name it has at most one, and none means the default. */
typedef uint64_t choice_set;

static inline bool has_choice(choice_set set, size_t number) {
  return set >> number & 1;
}

/* All the choices with this name, in either case. */
choice_set choices_named(const char *name);

/* Makes the choice in place of any other with its name, or undoes it if the set has it. */
choice_set toggle_choice(choice_set set, size_t number);

/* Whether objects that were compiled for one set serve for the other. */
bool differ_only_in_link(choice_set first, choice_set second);

/* Choices as they are being read from text. It starts zeroed. */
typedef struct {
  choice_set made;
  choice_set decided; /* Those whose names have come up. */
} choice_reading;

/* Reads one `name = value`, and may change the text. Returns NULL, or else what is wrong with it,
 * which the caller frees. */
char *read_choice(choice_reading *reading, char *text);

/* A list has commas between its choices, and an empty one is "none". The caller frees it. */
char *list_choices(choice_set set);

/* On failure, prints why and returns false. */
bool read_choice_list(const char *list, choice_set *set);

#endif
