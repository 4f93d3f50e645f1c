/* Collects the entries of an open record, which is one whose values or call targets are found at
 * run time. No entry is ever dropped, since that would make the sum depend on the order of its
 * inputs. */
#ifndef FB_MODEL_ENTRY_LIST_H
#define FB_MODEL_ENTRY_LIST_H

#include <instr/feedback.h>

/* A zeroed list is empty. Its first `sorted` entries are distinct, and ordered by
 * fb_compare_entries. */
typedef struct {
  fb_entry *entries;
  size_t count;
  size_t sorted;
  size_t capacity;
} fb_entry_list;

/* Returns false if memory ran out. */
bool fb_entry_list_add(fb_entry_list *list, const fb_entry *entry);

/* Sums duplicates and puts the hottest first. */
void fb_entry_list_rank(fb_entry_list *list);
void fb_entry_list_free(fb_entry_list *list);

/* Orders entries by value, name and file. */
int fb_compare_entries(const fb_entry *left, const fb_entry *right);

#endif
