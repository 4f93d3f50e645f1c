#include "support/process.h"

#include "support/messages.h"

#include <errno.h>
#include <ftw.h>
#include <libiberty/libiberty.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

enum { SIGNAL_EXIT_BASE = 128, MAX_OPEN_FOLDERS = 4 };

void add_joined(word_list *list, const char *first, const char *second) {
  /* The array doubles whenever its length is a power of two. */
  if ((list->count & (list->count - 1)) == 0)
    list->words = XRESIZEVEC(char *, (void *)list->words, 2 * list->count + 2);
  list->words[list->count++] = concat(first, second, NULL);
  list->words[list->count] = NULL;
}

void add_word(word_list *list, const char *word) {
  add_joined(list, word, "");
}

void add_words(word_list *list, const char *const *words) {
  for (; *words; words++)
    add_word(list, *words);
}

static void wait_for_child(int signal_number) {
  (void)signal_number;
}

int run_program(char *const *words, const char *output, const char *errors) {
  /* The terminal sends these to the child too. We outlive it, so as to delete our scratch files. */
  const struct sigaction waiting = {.sa_handler = wait_for_child, .sa_flags = SA_RESTART};
  struct sigaction before;
  if (sigaction(SIGINT, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
    sigaction(SIGINT, &waiting, NULL);
  int status = 0;
  int cause = 0;
  const char *problem =
      pex_one(PEX_SEARCH | PEX_LAST, words[0], words, "instr", output, errors, &status, &cause);
  sigaction(SIGINT, &before, NULL);
  if (!problem)
    return status;
  errno = cause;
  fail_on(words[0]);
  return -1;
}

bool was_interrupted(int status) {
  return status != -1 && WIFSIGNALED(status) &&
         (WTERMSIG(status) == SIGINT || WTERMSIG(status) == SIGTERM || WTERMSIG(status) == SIGHUP);
}

int exit_code_of(int status) {
  if (status == -1)
    return EXIT_FAILURE;
  return WIFSIGNALED(status) ? SIGNAL_EXIT_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

char *make_scratch_folder(void) {
  char *folder = concat(choose_tmpdir(), "instr-XXXXXX", NULL);
  if (mkdtemp(folder))
    return folder;
  fail_on(folder);
  free(folder);
  return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  remove(path);
  return 0;
}

void remove_scratch_folder(char *folder) {
  if (folder)
    nftw(folder, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
  free(folder);
}
