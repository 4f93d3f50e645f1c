/* Decides which sites a selection includes. The runtime and the reader both use this.
 *
 * A selection is a series of terms such as "function=parse*", each ended by a NUL, and then an
 * empty term. For each key that occurs, one of its patterns must match. */
#ifndef INSTR_ABI_TRACE_SELECT_H
#define INSTR_ABI_TRACE_SELECT_H

#include "abi/trace_abi.h"

#include <stdbool.h>
#include <stddef.h>

/* `*` stands for any text and `?` for any byte. */
static inline bool instr_glob(const char *pattern, const char *text) {
  const char *after_star = NULL;
  const char *retry = NULL;
  while (*text) {
    if (*pattern == '*') {
      after_star = ++pattern;
      retry = text;
    } else if (*pattern == '?' || *pattern == *text) {
      pattern++;
      text++;
    } else if (after_star) {
      pattern = after_star;
      text = ++retry;
    } else {
      return false;
    }
  }
  while (*pattern == '*')
    pattern++;
  return !*pattern;
}

/* A pattern may leave out a path's leading folders. */
static inline bool instr_glob_path(const char *pattern, const char *path) {
  for (const char *rest = path; *rest; rest++)
    if ((rest == path || rest[-1] == '/') && instr_glob(pattern, rest))
      return true;
  return false;
}

/* Returns the term's pattern if the term starts with `key`, and otherwise NULL. */
static inline const char *instr_term_pattern(const char *term, const char *key) {
  while (*key)
    if (*term++ != *key++)
      return NULL;
  return term;
}

static inline bool instr_is_term(const char *term) {
  return instr_term_pattern(term, "function=") || instr_term_pattern(term, "file=") ||
         instr_term_pattern(term, "image=");
}

/* The bytes from `start` to just before `end`. */
struct instr_span {
  const char *start;
  const char *end;
};

static inline bool instr_is_blank(char byte) {
  return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

/* Drops what an editor may leave around a value: white space, and a byte order mark. */
static inline struct instr_span instr_trim(struct instr_span text) {
  while (text.start < text.end) {
    if (instr_is_blank(*text.start))
      text.start++;
    else if (text.end - text.start >= 3 && instr_term_pattern(text.start, "\xef\xbb\xbf"))
      text.start += 3;
    else if (instr_is_blank(text.end[-1]))
      text.end--;
    else
      break;
  }
  return text;
}

static inline char *instr_copy_span(char *out, struct instr_span text) {
  while (text.start < text.end)
    *out++ = *text.start++;
  return out;
}

/* Copies a term as a user wrote it to `out`, with its key and pattern trimmed and a NUL after it,
 * and returns the place for the next term. A blank term, or one with a blank pattern, adds nothing.
 * Returns NULL if the text is no term. `out` must have room for the text and a NUL. */
static inline char *instr_copy_term(char *out, struct instr_span text) {
  text = instr_trim(text);
  if (text.start == text.end)
    return out;
  const char *equals = text.start;
  while (equals < text.end && *equals != '=')
    equals++;
  if (equals == text.end)
    return NULL;
  char *pattern = instr_copy_span(out, instr_trim((struct instr_span){text.start, equals}));
  *pattern++ = '=';
  char *end = instr_copy_span(pattern, instr_trim((struct instr_span){equals + 1, text.end}));
  *end = '\0';
  if (!instr_is_term(out))
    return NULL;
  if (end > pattern)
    return end + 1;
  while (end > out)
    *--end = '\0';
  return out;
}

static inline const char *instr_next_term(const char *term) {
  while (*term)
    term++;
  return term + 1;
}

static inline bool instr_key_allows(const char *selection, const char *key, const char *text) {
  bool allowed = true;
  for (const char *term = selection; *term; term = instr_next_term(term)) {
    const char *pattern = instr_term_pattern(term, key);
    if (pattern && instr_glob_path(pattern, text))
      return true;
    allowed &= !pattern;
  }
  return allowed;
}

/* Inlined code belongs both to its own function and to those that it was inlined into. */
static inline bool instr_selects(const char *selection, const struct instr_site_table *table,
                                 const struct instr_site *site, const char *image) {
  if (!instr_key_allows(selection, "image=", image))
    return false;
  const char *text = instr_site_text(table);
  for (uint32_t next = site->frame + 1; next;) {
    const struct instr_site_frame *frame = &instr_frames(table)[next - 1];
    if (instr_key_allows(selection, "function=", text + frame->name) &&
        instr_key_allows(selection, "file=", text + frame->file))
      return true;
    next = frame->caller;
  }
  return false;
}

#endif
