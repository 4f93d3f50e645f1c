/* ASCII characters in a UTF-8 locale, to and from wchar_t. Some other encodings give those bytes
 * other meanings, or hold a letter back in case an accent follows. */
#include "fast_path.h"
#include "langinfo.h"

/* mbstate_t */
typedef struct {
  int count; /* 0 unless a character is unfinished. */
  unsigned value;
} conversion;

INLINE bool starts_utf8_character(const conversion *state) {
  if (!state || state->count)
    return false;
  const char *name = nl_langinfo(CODESET);
  return name[0] == 'U' && name[1] == 'T' && name[2] == 'F' && name[3] == '-' && name[4] == '8' &&
         !name[5];
}

/* A NUL has a result of its own, and is left to the library. */
INLINE bool is_plain_ascii(int character) {
  return character > 0 && character < 0x80;
}

size_t fast_mbrtowc(wchar_t *wide, const char *bytes, size_t size, conversion *state) {
  require(bytes && size && is_plain_ascii(*bytes) && starts_utf8_character(state));
  if (wide)
    *wide = (unsigned char)*bytes;
  return 1;
}

size_t fast_wcrtomb(char *bytes, wchar_t wide, conversion *state) {
  require(bytes && is_plain_ascii(wide) && starts_utf8_character(state));
  *bytes = (char)wide;
  return 1;
}
