#include "support/text.h"

#include "support/memory.h"

#include <ctype.h>
#include <errno.h>
#include <libiberty/demangle.h>
#include <locale.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <uchar.h>

/* Nested templates can make a demangled name exponentially longer than its linkage name. */
enum { LONGEST_NAME = 16384 };

/* Returns the length of the UTF-8 character at `text`, or 0 if the bytes there are not one. The
 * process stays in the C locale, so that nothing else depends on how bytes are decoded. */
static size_t decode_character(const unsigned char *text, char32_t *code) {
  enum { LONGEST_CHARACTER = 4, LAST_CHARACTER = 0x10ffff };
  static locale_t utf8;
  if (!utf8)
    utf8 = checked(newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL));
  const char *bytes = (const char *)text;
  locale_t previous = uselocale(utf8);
  size_t length = mbrtoc32(code, bytes, strnlen(bytes, LONGEST_CHARACTER), &(mbstate_t){0});
  uselocale(previous);
  return length <= LONGEST_CHARACTER && *code <= LAST_CHARACTER ? length : 0;
}

/* Whether a character is unsafe to show: a C0 or C1 control, or one of Unicode's that ends a line
 * or changes the direction of the text. */
static bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

static void print_escaped(FILE *out, const char *text, bool keep_controls, const char *reserved) {
  for (const unsigned char *next = (const unsigned char *)text; *next;) {
    char32_t code = 0;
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

bool parse_decimal(const char *text, char end, uint64_t *number) {
  char *rest = NULL;
  errno = 0;
  *number = strtoull(text, &rest, 10);
  return isdigit((unsigned char)*text) && !errno && *rest == end;
}

char *trim(char *text) {
  while (isspace((unsigned char)*text))
    text++;
  for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
    *--end = '\0';
  return text;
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

/* The demangler has no way to be stopped, so this jumps out of it. That is safe, since its callback
 * form allocates nothing. */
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

char *brief_name(const char *name) {
  char *text = demangle(name, false);
  char *end = text;
  size_t depth = 0;
  for (const char *at = text; *at; at++) {
    /* An operator's angle brackets open and close nothing. */
    size_t length = strncmp(at, "operator", 8) == 0 ? 8 + strspn(at + 8, "<=>-") : 1;
    depth -= depth && *at == '>';
    bool opens = *at == '<';
    if (!depth)
      end = (char *)memmove(end, at, length) + length;
    depth += opens;
    at += length - 1;
  }
  *end = '\0';
  return text;
}
