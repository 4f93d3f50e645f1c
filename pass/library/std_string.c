/* The members of std::string that libstdc++ keeps out of line. Whatever would throw or allocate is
 * declined. The names of these functions hold __cxx11, which stands for this layout. */
#include "bytes.h"

typedef struct {
  char *bytes;
  size_t size;
  union {
    char local[16];
    size_t capacity;
  };
} string;

static const size_t NOT_FOUND = SIZE_MAX;

INLINE size_t capacity_of(const string *text) {
  return text->bytes == text->local ? sizeof text->local - 1 : text->capacity;
}

INLINE string *set_size(string *text, size_t size) {
  text->size = size;
  text->bytes[size] = 0;
  return text;
}

INLINE int first_difference(const char *a, const char *b) {
  return (unsigned char)*a - (unsigned char)*b;
}

INLINE int order(const char *a, size_t a_size, const char *b, size_t b_size) {
  const size_t common = least(a_size, b_size);
  if (__builtin_expect_with_probability(common && *a != *b, true, 0.8))
    return first_difference(a, b);
  const int difference = common > 1 ? __builtin_memcmp(a, b, common) : 0;
  return difference ? difference : (a_size > b_size) - (a_size < b_size);
}

INLINE int order_with_text(const char *a, size_t size, const char *b) {
  if (__builtin_expect_with_probability(size && *b && *a != *b, true, 0.8))
    return first_difference(a, b);
  return order(a, size, b, __builtin_strlen(b));
}

int fast_string_compare(const string *a, const string *b) {
  return order(a->bytes, a->size, b->bytes, b->size);
}

int fast_string_compare_text(const string *a, const char *b) {
  return order_with_text(a->bytes, a->size, b);
}

int fast_string_compare_part(const string *a, size_t start, size_t size, const string *b) {
  require(start <= a->size);
  return order(a->bytes + start, least(size, a->size - start), b->bytes, b->size);
}

int fast_string_compare_part_text(const string *a, size_t start, size_t size, const char *b) {
  require(start <= a->size);
  return order_with_text(a->bytes + start, least(size, a->size - start), b);
}

string *fast_string_append(string *text, const char *bytes, size_t count) {
  const size_t size = text->size;
  require(count <= capacity_of(text) - size);
  move_bytes(text->bytes + size, bytes, count);
  return set_size(text, size + count);
}

/* The whole of the string is replaced when it is assigned to. */
ALSO_INLINE string *fast_string_replace(string *text, size_t start, size_t removed,
                                        const char *bytes, size_t count) {
  require(start + removed == text->size && count <= capacity_of(text) - start);
  move_bytes(text->bytes + start, bytes, count);
  return set_size(text, start + count);
}

void fast_string_assign(string *text, const string *other) {
  require(text != other);
  fast_string_replace(text, 0, text->size, other->bytes, other->size);
}

/* This is append(1, c). */
string *fast_string_fill(string *text, size_t start, size_t removed, size_t count, char c) {
  require(count == 1 && !removed && start == text->size && start < capacity_of(text));
  text->bytes[start] = c;
  return set_size(text, start + 1);
}

size_t fast_string_find_first_not_of(const string *text, const char *set, size_t start,
                                     size_t set_size) {
  require(set_size <= 4);
  for (size_t at = start; at < text->size; at++) {
    bool is_in_set = false;
    for (size_t i = 0; i < set_size; i++)
      is_in_set |= text->bytes[at] == set[i];
    if (!is_in_set)
      return at;
  }
  return NOT_FOUND;
}
