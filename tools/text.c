#include "text.h"

#include "command.h"

#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

/* Returns the length of the UTF-8 character at `text`, or 0 if there is none. */
static size_t decode_character(const unsigned char *text, uint32_t *code) {
  static const uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000};
  *code = text[0];
  if (text[0] < 0x80)
    return 1;
  if (text[0] < 0xc0 || text[0] >= 0xf8)
    return 0;
  size_t length = 2U + (text[0] >= 0xe0) + (text[0] >= 0xf0);
  *code &= 0x7fU >> length;
  for (size_t i = 1; i < length; i++) {
    if ((text[i] & 0xc0) != 0x80)
      return 0;
    *code = *code << 6 | (text[i] & 0x3fU);
  }
  bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
  return *code < least_code[length] || *code > 0x10ffff || is_surrogate ? 0 : length;
}

/* Besides the C0 and C1 sets, those that end a line or reorder the text that follows. */
static bool is_control(uint32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

static void print_escaped(FILE *out, const char *text, bool keep_controls) {
  for (const unsigned char *next = (const unsigned char *)text; *next;) {
    uint32_t code = 0;
    size_t length = decode_character(next, &code);
    if (length && (keep_controls || !is_control(code))) {
      fwrite_unlocked(next, 1, length, out);
      next += length;
    } else {
      fprintf(out, "\\x%02x", *next++);
    }
  }
}

void print_text(FILE *out, const char *text) {
  print_escaped(out, text, false);
}

char *to_utf8(const char *text) {
  char *copy = NULL;
  size_t size = 0;
  FILE *out = checked(open_memstream(&copy, &size));
  print_escaped(out, text, true);
  return checked(fclose(out) == 0 ? copy : NULL);
}

char *demangle(const char *name, bool with_parameters) {
  char *plain = cplus_demangle_v3(name, DMGL_ANSI | (with_parameters ? DMGL_PARAMS : 0));
  return plain ? plain : checked(strdup(name));
}
