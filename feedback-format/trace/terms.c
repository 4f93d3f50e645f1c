#include "trace/terms.h"

#include "abi/trace_select.h"

#include <string.h>

typedef struct {
  const char *text;
  bool has_matched;
} term;

/* Returns NULL if memory ran out. */
static term *find_or_add(fb_term_list *list, const char *text) {
  term wanted = {fb_intern(&list->texts, text), false};
  if (!wanted.text)
    return NULL;
  term *terms = (term *)list->terms.bytes;
  for (size_t i = 0; i < list->terms.size / sizeof *terms; i++)
    if (terms[i].text == wanted.text)
      return &terms[i];
  term *added = (term *)fb_buffer_extend(&list->terms, sizeof *added);
  if (added)
    *added = wanted;
  return added;
}

void fb_try_terms(fb_term_list *list, const char *selection, const struct instr_site_table *table,
                  const char *image) {
  fb_buffer alone = {0}; /* A selection that holds only this term. */
  for (const char *text = selection; *text; text = instr_next_term(text)) {
    term *entry = find_or_add(list, text);
    alone.size = 0;
    fb_put_bytes(&alone, text, strlen(text) + 1);
    fb_put_bytes(&alone, "", 1);
    for (uint32_t i = 0; entry && !alone.failed && !entry->has_matched && i < table->site_count;
         i++)
      entry->has_matched =
          instr_selects((const char *)alone.bytes, table, &instr_sites(table)[i], image);
  }
  fb_buffer_free(&alone);
}

bool fb_warn_of_unmatched_terms(const fb_term_list *list, const fb_run_options *options) {
  const term *terms = (const term *)list->terms.bytes;
  bool warned = false;
  for (size_t i = 0; i < list->terms.size / sizeof *terms; i++) {
    if (terms[i].has_matched)
      continue;
    fb_warn_of_run(options, terms[i].text,
                   instr_term_pattern(terms[i].text, "function=")
                       ? "matches no traced function; C++ functions go by their linkage names, "
                         "and one that was inlined makes no calls"
                       : "matches no traced code");
    warned = true;
  }
  return warned;
}

void fb_term_list_free(fb_term_list *list) {
  fb_buffer_free(&list->terms);
  fb_string_pool_free(&list->texts);
}
