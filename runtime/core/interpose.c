#include "core/interpose.h"

#include "core/fork.h"
#include "core/watched_calls.h"
#include "os/symbols.h"
#include "os/tls_pool.h"

#include <link.h>
#include <stdarg.h>

/* None of the functions has more than seven arguments, and none has one wider than a word. Passing
 * on more than the caller gave does no harm. */
#define WORDS long a, long b, long c, long d, long e, long f, long g
#define SAME_WORDS a, b, c, d, e, f, g
typedef long libc_function(WORDS);

/* Starts the definition of a function under libc's name, without a clash with libc's headers. */
#define DEFINE(name, ...)                                                                          \
  EXPORT __attribute__((weak)) long own_##name(__VA_ARGS__) __asm__(#name);                        \
  long own_##name(__VA_ARGS__)

#ifdef INSTR_SHARED_RUNTIME
#define WATCHED(ROW) INSTR_FILTER_CALLS(ROW) INSTR_OTHER_WATCHED_CALLS(ROW)
#define FORWARDED(ROW) WATCHED(ROW) ROW(clone, , ) ROW(dlclose, , ) ROW(_Fork, , )
#else
#define WATCHED INSTR_FILTER_CALLS
#define FORWARDED WATCHED
#endif

#define INDEX(name, parameters, kind) INDEX_##name,
enum function { FORWARDED(INDEX) FUNCTION_COUNT };

/* ---- The next definitions ---- */

static long static_syscall(WORDS) {
  long result = arch_system_call(SAME_WORDS);
  if (!sys_is_error(result))
    return result;
  errno = (int)-result;
  return -1;
}

static long static_prctl(WORDS) {
  (void)g;
  return static_syscall(SYS_prctl, a, b, c, d, e, f);
}

/* Of libc's functions, this one is never replaced by a sanitizer or by this file. */
clone_function __clone;

static const struct link_map *map_of(uintptr_t address) {
  struct loaded_object object;
  object_find(pointer_to(address), &object);
  return object.map;
}

/* The search goes backwards, through objects that were loaded at the start and so stay. */
static bool comes_before_libc(const struct link_map *own) {
  const struct link_map *map = map_of((uintptr_t)__clone);
  while (map && map->l_prev != own)
    map = map->l_prev;
  return map != NULL;
}

bool interpose_is_in_force(void) {
  return runtime_is_shared && comes_before_libc(map_of((uintptr_t)map_of));
}

/* A copy that comes after libc is still called by a library that has bound its own calls to it. */
static libc_function *find_next(enum function function) {
#define NAME(name, parameters, kind) #name,
  static const char names[][sizeof "pthread_sigmask"] = {FORWARDED(NAME)};
  const struct link_map *own = map_of((uintptr_t)map_of);
  const struct link_map *libc = map_of((uintptr_t)__clone);
  if (own == libc)
    return function == INDEX_syscall ? static_syscall : static_prctl;
  const struct link_map *first = own && comes_before_libc(own) ? own->l_next : libc;
  return (libc_function *)objects_find_function(first, names[function]);
}

static libc_function *next(enum function function) {
  static libc_function *_Atomic known[FUNCTION_COUNT];
  if (!known[function])
    known[function] = find_next(function);
  return known[function];
}

/* ---- The runtime's definitions ---- */

static long forward(WORDS, enum function function, enum instr_watched_call kind) {
  libc_function *callee = next(function);
  uintptr_t token = watch_call(kind, a, b, c, d);
  long result = callee(SAME_WORDS);
  __instr_after_call(token, result);
  return result;
}

#define DEFINE_WATCHED(name, parameters, kind)                                                     \
  DEFINE(name, WORDS) {                                                                            \
    return forward(SAME_WORDS, INDEX_##name, kind);                                                \
  }
WATCHED(DEFINE_WATCHED)

#ifdef INSTR_SHARED_RUNTIME
DEFINE(dlclose, WORDS) {
  long result = next(INDEX_dlclose)(SAME_WORDS);
  __instr_resync();
  return result;
}

DEFINE(_Fork, WORDS) {
  long result = next(INDEX__Fork)(SAME_WORDS);
  fork_notice();
  return result;
}

/* A library of the program's may have given this common name to something else. */
DEFINE(clone, WORDS) {
  if ((uintptr_t)next(INDEX_clone) != (uintptr_t)__clone)
    return next(INDEX_clone)(SAME_WORDS);
  return fork_clone(__clone, (int (*)(void *))a, pointer_to(b), (int)c, pointer_to(d),
                    pointer_to(e), pointer_to(f), pointer_to(g));
}

/* Turns the arguments of execl and the like into the array that `function` takes. */
static long execute_list(enum function function, long path, long first, va_list rest) {
  va_list counted;
  va_copy(counted, rest);
  size_t count = 1;
  for (long word = first; word; word = va_arg(counted, long))
    count++;
  long environment = function == INDEX_execve ? va_arg(counted, long) : 0;
  va_end(counted);
  long words[count];
  for (size_t i = 0; i < count; i++)
    words[i] = i ? va_arg(rest, long) : first;
  return forward(path, (long)words, environment, 0, 0, 0, 0, function, INSTR_CALL_EXEC);
}

#define DEFINE_WITH_LIST(name, with_array)                                                         \
  DEFINE(name, long path, long first, ...) {                                                       \
    va_list rest;                                                                                  \
    va_start(rest, first);                                                                         \
    long result = execute_list(INDEX_##with_array, path, first, rest);                             \
    va_end(rest);                                                                                  \
    return result;                                                                                 \
  }
DEFINE_WITH_LIST(execl, execv)
DEFINE_WITH_LIST(execle, execve)
DEFINE_WITH_LIST(execlp, execvp)
#endif
