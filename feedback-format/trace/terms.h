/* Keeps track of which terms of a trace's selections match some code, so that the user can be
 * warned of those that match nothing. */
#ifndef FB_TRACE_TERMS_H
#define FB_TRACE_TERMS_H

#include "trace/runs.h"

/* A zeroed list is empty. */
typedef struct {
  fb_buffer terms;
  fb_string_pool texts;
} fb_term_list;

/* Adds the terms of `selection`, which has the form that trace_select.h describes, and notes which
 * of them match a module. */
void fb_try_terms(fb_term_list *list, const char *selection, const struct instr_site_table *table,
                  const char *image);

/* Warns of each term that matched nothing. Returns whether there was one. */
bool fb_warn_of_unmatched_terms(const fb_term_list *list, const fb_run_options *options);

void fb_term_list_free(fb_term_list *list);

#endif
