#include "os/warning.h"

#include "os/strings.h"
#include "os/sys.h"

#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

static struct iovec piece(const char *string) {
  return (struct iovec){(void *)string, string_length(string)};
}

void print_warning(const char *const *parts) {
  enum { MAX_PIECES = 8 };
  struct iovec pieces[MAX_PIECES];
  int count = 0;
  pieces[count++] = piece("instr: ");
  while (*parts && count < MAX_PIECES - 1)
    pieces[count++] = piece(*parts++);
  pieces[count++] = piece("\n");
  uint64_t signals = sys_block_signals();
  sys_forget_signal(SYS(writev, STDERR_FILENO, pieces, count));
  sys_restore_signals(signals);
}

const char *describe_error(int error) {
  /* Only mmap gives the runtime this error, and the usual words for it would mislead. */
  const char *cause = error == -ENODEV ? "No shared mappings" : strerrordesc_np(-error);
  return cause ? cause : "Unknown error";
}
