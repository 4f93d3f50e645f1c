/* <ctype.h> and errno. glibc's tables for the thread's locale are read as its own macros do. */
#include "fast_path.h"

typedef void *address;

#define LOCATION(function, variable)                                                               \
  address fast_##function(void) {                                                                  \
    return thread_local_address(variable);                                                         \
  }

LOCATION(errno_location, ERRNO)
LOCATION(ctype_b_loc, CLASSES)
LOCATION(ctype_tolower_loc, TO_LOWER)
LOCATION(ctype_toupper_loc, TO_UPPER)

#define CLASS(function, bit)                                                                       \
  int fast_##function(int c) {                                                                     \
    return (*(const uint16_t **)thread_local_address(CLASSES))[c] & (bit);                         \
  }

CLASS(isblank, 0x1)
CLASS(iscntrl, 0x2)
CLASS(ispunct, 0x4)
CLASS(isalnum, 0x8)
CLASS(isupper, 0x100)
CLASS(islower, 0x200)
CLASS(isalpha, 0x400)
CLASS(isxdigit, 0x1000)
CLASS(isspace, 0x2000)
CLASS(isprint, 0x4000)
CLASS(isgraph, 0x8000)

/* glibc asks the current locale, but setlocale updates this table only for its own thread. */
INLINE int convert_case(thread_local_name table, int c) {
  require(single_threaded && c >= -128 && c < 256);
  return (*(const int32_t **)thread_local_address(table))[c];
}

int fast_tolower(int c) {
  return convert_case(TO_LOWER, c);
}

int fast_toupper(int c) {
  return convert_case(TO_UPPER, c);
}
