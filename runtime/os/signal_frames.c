#include "os/signal_frames.h"

#include "os/sys.h"

enum { DEEPEST_SEARCH = 256 << 10 };

typedef uint32_t stack_word __attribute__((may_alias));

/* glibc puts a new thread's pointer just above its stack. Any other stack lies above that pointer,
 * or far below it, or beyond a guard page. */
bool may_be_in_signal_handler(void) {
  uintptr_t bottom = (uintptr_t)__builtin_frame_address(0) & -sizeof(stack_word);
  uintptr_t size = arch_thread_pointer() - bottom;
  if (size > DEEPEST_SEARCH || !sys_readable(pointer_to(bottom), size))
    return true;
  const stack_word *words = pointer_to(bottom);
  bool is_found = false;
  for (size_t i = 0; i < size / sizeof *words; i++)
    is_found |= words[i] == ARCH_SIGNAL_FRAME_MARK;
  return is_found;
}
