#include "text.h"

#include "command.h"

#include <ctype.h>
#include <errno.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* Nested templates can make a demangled name exponentially longer than its linkage name. */
enum { LONGEST_NAME = 16384 };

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

static void print_escaped(FILE *out, const char *text, bool keep_controls, const char *reserved) {
  for (const unsigned char *next = (const unsigned char *)text; *next;) {
    uint32_t code = 0;
    size_t length = decode_character(next, &code);
    if (length && (keep_controls || !is_control(code)) && !(*reserved && strchr(reserved, *next))) {
      fwrite_unlocked(next, 1, length, out);
      next += length;
    } else {
      fprintf(out, "\\x%02x", *next++);
    }
  }
}

void print_text(FILE *out, const char *text) {
  print_escaped(out, text, false, "");
}

void print_text_without(FILE *out, const char *text, const char *reserved) {
  print_escaped(out, text, false, reserved);
}

void print_warning(const char *message) {
  fputs("instr: warning: ", stderr);
  print_text(stderr, message);
  fputc('\n', stderr);
}

bool parse_decimal(const char *text, char end, uint64_t *number) {
  char *rest = NULL;
  errno = 0;
  *number = strtoull(text, &rest, 10);
  return isdigit((unsigned char)*text) && !errno && *rest == end;
}

char *formatted(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = NULL;
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  return checked(length < 0 ? NULL : text);
}

char *to_utf8(const char *text) {
  char *copy = NULL;
  size_t size = 0;
  FILE *out = checked(open_memstream(&copy, &size));
  print_escaped(out, text, true, "");
  return checked(fclose(out) == 0 ? copy : NULL);
}

typedef struct {
  char text[LONGEST_NAME];
  size_t length;
  jmp_buf too_long;
} demangling;

/* The demangler cannot be told to stop, but with a callback it holds nothing that could leak. */
static void append_piece(const char *piece, size_t length, void *context) {
  demangling *name = context;
  if (length > sizeof name->text - name->length)
    longjmp(name->too_long, 1);
  memcpy(name->text + name->length, piece, length);
  name->length += length;
}

static bool try_demangling(const char *name, int options, demangling *plain) {
  plain->length = 0;
  if (setjmp(plain->too_long))
    return false;
  return cplus_demangle_v3_callback(name, options, append_piece, plain);
}

char *demangle(const char *name, bool with_parameters) {
  demangling plain;
  if (try_demangling(name, with_parameters ? DMGL_ANSI | DMGL_PARAMS : DMGL_ANSI, &plain))
    return checked(strndup(plain.text, plain.length));
  return checked(strdup(name));
}
