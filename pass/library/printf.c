/* The printf family, for short results of the usual conversions. The text is made aside, so nothing
 * has changed when a conversion turns out to be one for the library.
 *
 * A function with variable arguments cannot be inlined, so it declines by returning DECLINED. */
#include "print_numbers.h"
#include "stream.h"

#include <stdarg.h>

enum { DECLINED = -1, TEXT_ROOM = 512 };

extern stream *stdout;
/* It exists if some file of the image gives printf conversions of its own. */
extern const char custom_printf __asm__("__instr_custom_printf")
    __attribute__((weak, visibility("hidden")));
size_t strnlen(const char *text, size_t most);

typedef struct {
  size_t length;
  /* The text must end within `room` bytes of `destination`, where it would overwrite its sources.
   */
  const char *destination;
  size_t room;
  char bytes[TEXT_ROOM];
} text;

/* What stands between a % and its letter. */
typedef struct {
  bool pads_right, pads_with_zeros, is_long;
  int width;
  int precision; /* Negative if there is none. */
} layout;

INLINE void keep_clear_of(text *out, const char *source, size_t length) {
  const uintptr_t start = (uintptr_t)source;
  const uintptr_t destination = (uintptr_t)out->destination;
  if (start + length >= destination)
    out->room = least(out->room, start > destination ? start - destination : 0);
}

/* Reads a width or a precision. One that is too large comes out as TEXT_ROOM or more. */
INLINE int read_number(const char **format, va_list arguments) {
  if (**format == '*') {
    ++*format;
    return (int)least(va_arg(arguments, unsigned), TEXT_ROOM);
  }
  int value = 0;
  for (; **format >= '0' && **format <= '9' && value < TEXT_ROOM; ++*format)
    value = value * 10 + **format - '0';
  return value;
}

INLINE layout read_layout(const char **format, va_list arguments) {
  layout form = {.precision = -1};
  for (; **format == '-' || **format == '0'; ++*format)
    *(**format == '-' ? &form.pads_right : &form.pads_with_zeros) = true;
  form.width = read_number(format, arguments);
  if (**format == '.') {
    ++*format;
    form.precision = read_number(format, arguments);
  }
  form.is_long = **format == 'l' || **format == 'z' || **format == 'j' || **format == 't';
  *format += form.is_long + (**format == 'l' && (*format)[1] == 'l');
  return form;
}

/* Adds the result of a conversion, with its padding. */
INLINE bool add_field(text *out, layout form, bool is_negative, const char *bytes, size_t length) {
  const size_t needed = length + is_negative;
  const size_t padding = (size_t)form.width > needed ? form.width - needed : 0;
  if (needed + padding >= TEXT_ROOM - out->length)
    return false;
  char *field = out->bytes + out->length;
  out->length += needed + padding;
  const bool has_zeros = form.pads_with_zeros && !form.pads_right;
  if (padding)
    __builtin_memset(field, has_zeros ? '0' : ' ', needed + padding);
  char *body = field + is_negative + (form.pads_right ? 0 : padding);
  if (is_negative)
    *(has_zeros ? field : body - 1) = '-';
  move_bytes(body, bytes, length);
  return true;
}

INLINE char *print_hexadecimal(char *end, uint64_t value, int fewest, const char *digits) {
  for (; value || fewest > 0; value /= 16, fewest--)
    *--end = digits[value % 16];
  return end;
}

INLINE char *print_integer(char *end, uint64_t value, char letter, int precision) {
  const int fewest = precision < 0 ? 1 : precision;
  if (letter == 'x' || letter == 'X')
    return print_hexadecimal(end, value, fewest,
                             letter == 'x' ? "0123456789abcdef" : "0123456789ABCDEF");
  return print_decimal(end, value, fewest);
}

INLINE bool add_conversion(text *out, layout form, char letter, va_list arguments) {
  char number[NUMBER_ROOM];
  char *end = number + NUMBER_ROOM;
  const char *start = NULL;
  bool is_negative = false;
  switch (letter) {
  case 'd':
  case 'i':
  case 'u':
  case 'x':
  case 'X': {
    const bool is_signed = letter == 'd' || letter == 'i';
    const uint64_t value = form.is_long ? va_arg(arguments, uint64_t)
                           : is_signed  ? (uint64_t)va_arg(arguments, int)
                                        : va_arg(arguments, unsigned);
    is_negative = is_signed && (int64_t)value < 0;
    form.pads_with_zeros &= form.precision < 0;
    if (form.precision < NUMBER_ROOM)
      start = print_integer(end, is_negative ? -value : value, letter, form.precision);
    break;
  }
  case 'e':
  case 'f':
  case 'g': {
    const uint64_t bits = __builtin_bit_cast(uint64_t, va_arg(arguments, double));
    is_negative = bits >> 63;
    start = print_real(end, bits, letter, form.precision < 0 ? 6 : form.precision);
    break;
  }
  case 'c':
    end[-1] = (char)va_arg(arguments, int);
    start = form.is_long || form.pads_with_zeros ? NULL : end - 1;
    break;
  case 's':
    start = va_arg(arguments, const char *);
    if (!start || form.is_long || form.pads_with_zeros)
      return false;
    end = (char *)start + strnlen(start, form.precision < 0 ? TEXT_ROOM : form.precision);
    keep_clear_of(out, start, end - start);
    break;
  default:
    break;
  }
  return start && add_field(out, form, is_negative, start, end - start);
}

INLINE bool add_format(text *out, const char *format, va_list arguments) {
  const char *at = format;
  for (; *at; at++) {
    const bool is_marked = *at == '%';
    at += is_marked;
    if (!is_marked || *at == '%') {
      if (out->length == TEXT_ROOM - 1)
        return false;
      out->bytes[out->length++] = *at;
      continue;
    }
    const char *start = at;
    const layout form = read_layout(&at, arguments);
    /* On a real, ll means long double. */
    const bool is_long_real = at - start > 1 && at[-2] == 'l' && *at >= 'e' && *at <= 'g';
    if (form.width >= TEXT_ROOM || form.precision >= TEXT_ROOM || is_long_real ||
        !add_conversion(out, form, *at, arguments))
      return false;
  }
  keep_clear_of(out, format, at - format);
  return true;
}

/* Prints to `file` if there is one, or else to the `room` bytes at `destination`. */
static OUT_OF_LINE int print(stream *file, char *destination, size_t room, const char *format,
                             va_list arguments) {
  if (&custom_printf || !format || (file && !has_room(file, 0)))
    return DECLINED;
  text out;
  out.length = 0;
  out.destination = file ? file->write_next : destination;
  out.room = file ? (size_t)(file->write_end - file->write_next) : room;
  va_list unread;
  va_copy(unread, arguments);
  const bool fits = add_format(&out, format, unread) && out.length < out.room;
  if (fits) {
    va_copy(arguments, unread);
    out.bytes[out.length] = 0;
    if (file)
      put_bytes(file, out.bytes, out.length);
    else
      move_bytes(destination, out.bytes, out.length + 1);
  }
  va_end(unread);
  return fits ? (int)out.length : DECLINED;
}

#define PRINT(file, destination, room)                                                             \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  const int length = print(file, destination, room, format, arguments);                            \
  va_end(arguments);                                                                               \
  return length

int fast_printf(const char *format, ...) {
  PRINT(stdout, NULL, 0);
}

int fast_fprintf(stream *file, const char *format, ...) {
  PRINT(file, NULL, 0);
}

int fast_sprintf(char *to, const char *format, ...) {
  PRINT(NULL, to, SIZE_MAX);
}

int fast_snprintf(char *to, size_t room, const char *format, ...) {
  PRINT(NULL, to, room);
}

/* _FORTIFY_SOURCE calls the next four. Their `level` concerns only conversions that are declined.
 */
int fast_printf_chk(__attribute__((unused)) int level, const char *format, ...) {
  PRINT(stdout, NULL, 0);
}

int fast_fprintf_chk(stream *file, __attribute__((unused)) int level, const char *format, ...) {
  PRINT(file, NULL, 0);
}

int fast_sprintf_chk(char *to, __attribute__((unused)) int level, size_t size, const char *format,
                     ...) {
  PRINT(NULL, to, size);
}

int fast_snprintf_chk(char *to, size_t room, __attribute__((unused)) int level, size_t size,
                      const char *format, ...) {
  PRINT(NULL, to, room <= size ? room : 0);
}

int fast_vfprintf(stream *file, const char *format, va_list arguments) {
  const int length = print(file, NULL, 0, format, arguments);
  require(length != DECLINED);
  return length;
}

int fast_vsnprintf(char *to, size_t room, const char *format, va_list arguments) {
  const int length = print(NULL, to, room, format, arguments);
  require(length != DECLINED);
  return length;
}
