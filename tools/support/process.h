/* Builds command lines and runs them. */
#ifndef INSTR_SUPPORT_PROCESS_H
#define INSTR_SUPPORT_PROCESS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  char **words; /* Owned, and ended by NULL once there is any. Free them with freeargv. */
  size_t count;
} word_list;

void add_word(word_list *list, const char *word);
void add_joined(word_list *list, const char *first, const char *second);

/* `words` ends in NULL. */
void add_words(word_list *list, const char *const *words);
#define ADD_WORDS(list, ...) add_words(list, (const char *const[]){__VA_ARGS__, NULL})

/* Runs a program from PATH and returns its wait status, or -1 after printing why it could not.
 * `output` and `errors` are files that take those streams, or NULL to leave them as they are. */
int run_program(char *const *words, const char *output, const char *errors);

/* Whether a wait status says that the user or the build system stopped the program. */
bool was_interrupted(int status);

/* The exit code with which a shell would report that wait status. */
int exit_code_of(int status);

/* Makes a folder that only this user can enter. On failure, prints why and returns NULL. */
char *make_scratch_folder(void);

/* Deletes the folder with all that is in it, and frees the path. Accepts NULL. */
void remove_scratch_folder(char *folder);

#endif
