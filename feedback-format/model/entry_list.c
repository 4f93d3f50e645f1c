#include "model/entry_list.h"

#include "support/count.h"
#include "support/string_table.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 2, LONGEST_SCAN = 32 };

int fb_compare_entries(const fb_entry *left, const fb_entry *right) {
  if (left->value != right->value)
    return left->value < right->value ? -1 : 1;
  int order = fb_compare_text(left->name, right->name);
  return order ? order : fb_compare_text(left->file, right->file);
}

static int by_identity(const void *left, const void *right) {
  return fb_compare_entries(left, right);
}

static int hottest_first(const void *left, const void *right) {
  int order = fb_compare_numbers(((const fb_entry *)right)->count, ((const fb_entry *)left)->count);
  return order ? order : fb_compare_entries(left, right);
}

static void sum_duplicates(fb_entry_list *list) {
  if (list->sorted == list->count)
    return;
  qsort(list->entries, list->count, sizeof *list->entries, by_identity);
  fb_entry *last = list->entries;
  for (size_t i = 1; i < list->count; i++) {
    if (fb_compare_entries(last, &list->entries[i]) == 0)
      last->count = fb_add_counts(last->count, list->entries[i].count);
    else
      *++last = list->entries[i];
  }
  list->sorted = list->count = (size_t)(last - list->entries) + 1;
}

/* Merges duplicates, and grows the list if that leaves less than half of it free. So the cost of
 * sorting stays small per entry. */
static bool make_room(fb_entry_list *list) {
  sum_duplicates(list);
  if (list->count < list->capacity / 2)
    return true;
  size_t capacity = list->capacity ? 2 * list->capacity : FIRST_CAPACITY;
  fb_entry *entries =
      capacity <= UINT32_MAX ? reallocarray(list->entries, capacity, sizeof *entries) : NULL;
  if (!entries)
    return false;
  list->entries = entries;
  list->capacity = capacity;
  return true;
}

/* It may miss an equal entry, which sum_duplicates then finds. */
static fb_entry *find_entry(const fb_entry_list *list, const fb_entry *entry) {
  if (list->count > LONGEST_SCAN)
    return bsearch(entry, list->entries, list->sorted, sizeof *entry, by_identity);
  for (size_t i = 0; i < list->count; i++) {
    fb_entry *known = &list->entries[i];
    if (known->value == entry->value && known->name == entry->name && known->file == entry->file)
      return known;
  }
  return NULL;
}

bool fb_entry_list_add(fb_entry_list *list, const fb_entry *entry) {
  fb_entry *known = find_entry(list, entry);
  if (known) {
    known->count = fb_add_counts(known->count, entry->count);
    return true;
  }
  if (list->count == list->capacity && !make_room(list))
    return false;
  list->entries[list->count++] = *entry;
  return true;
}

void fb_entry_list_rank(fb_entry_list *list) {
  sum_duplicates(list);
  if (list->count)
    qsort(list->entries, list->count, sizeof *list->entries, hottest_first);
  list->sorted = 0;
}

void fb_entry_list_free(fb_entry_list *list) {
  free(list->entries);
  *list = (fb_entry_list){0};
}
