#include "driver/cc_choices.h"

#include "driver/cc_lto.h"
#include "driver/choices_file.h"
#include "support/tuning_files.h"

#include <stdlib.h>
#include <string.h>

bool find_choices(const char *list, const compiler_arguments *line, bool may_be_cached,
                  build_choices *found) {
  if (list)
    return read_choice_list(list, &found->set);
  bool may_appear = false;
  for (char **word = line->words + 1; *word; word++)
    if (feedback_named_by(*word))
      may_appear |= !find_tuning_files(feedback_named_by(*word), &found->files);
  if (!read_choice_files(&found->files, &found->set))
    return false;
  /* ccache, which sets this variable for the compiler that it runs, cannot watch for a file that is
   * not there yet. A device among the dependencies makes it ask every time; see loader/ccache.c. */
  if (may_appear && may_be_cached && getenv("CCACHE_DISABLE"))
    append_path(&found->files, "/dev/null");
  return true;
}

static void add_options(word_list *list, const choice *made, bool has_link_step) {
  if (made->clang_option)
    add_word(list, made->clang_option);
  if (made->is_transformation)
    add_joined(list, "-fplugin-arg-instr-disable=", made->name);
  if (made->link_option && has_link_step)
    add_for_linker(list, made->link_option, "", "");
  for (size_t i = 0; i < MOST_LLVM_OPTIONS && made->llvm_options[i]; i++) {
    ADD_WORDS(list, "-mllvm", made->llvm_options[i]);
    if (has_link_step)
      add_for_linker(list, "--instr-llvm=", made->llvm_options[i], "");
  }
}

void add_choice_options(word_list *list, const build_choices *choices, bool has_link_step) {
  for (size_t i = 0; i < choices->files.count; i++) {
    add_word(list, "-Xclang");
    add_joined(list, "-fdepfile-entry=", choices->files.paths[i]);
  }
  for (size_t i = 0; i < count_choices(); i++) {
    choice made = choice_at(i);
    if (has_choice(choices->set, i))
      add_options(list, &made, has_link_step);
  }
}

/* A file that the build compiles for size, or at a low level, has a reason for it. */
void add_chosen_level(word_list *list, const build_choices *choices,
                      const compiler_arguments *line) {
  for (size_t i = 0; i < count_choices(); i++)
    if (has_choice(choices->set, i) && choice_at(i).instead_of_o2 &&
        strcmp(line->level, "-O2") == 0)
      ADD_WORDS(list, "--start-no-unused-arguments", choice_at(i).instead_of_o2,
                "--end-no-unused-arguments");
}
