/* How `instr cc --use` repeats the choices that were saved beside its feedback. */
#ifndef INSTR_DRIVER_CC_CHOICES_H
#define INSTR_DRIVER_CC_CHOICES_H

#include "driver/cc_arguments.h"
#include "driver/choices.h"
#include "support/process.h"

/* Zeroed, it changes nothing. */
typedef struct {
  choice_set set;
  path_list files; /* Those that the output depends on. The caller frees them. */
} build_choices;

/* Takes the choices from `list`, or if that is NULL from the tuning files of the line's feedback.
 * On failure, prints why and returns false. */
bool find_choices(const char *list, const compiler_arguments *line, bool may_be_cached,
                  build_choices *found);

/* These options go before the build's own, which override them. */
void add_choice_options(word_list *list, const build_choices *choices, bool has_link_step);

/* This one goes after them. */
void add_chosen_level(word_list *list, const build_choices *choices,
                      const compiler_arguments *line);

#endif
