#include "open64/file.h"

#include "support/count.h"

#include <stdlib.h>
#include <string.h>

#define FIELDS(offset, length) offsetof(Pu_Hdr, offset), offsetof(Pu_Hdr, length)

const open64_form fb_open64_forms[OPEN64_TABLES] = {
    [OPEN64_INVOKE] = {FB_INVOKE,
                       OPEN64_FREQS,
                       sizeof(FB_Info_Invoke),
                       8,
                       FIELDS(pu_inv_offset, pu_num_inv_entries),
                       1,
                       {0}},
    [OPEN64_BRANCH] = {FB_BRANCH,
                       OPEN64_FREQS,
                       sizeof(FB_Info_Branch),
                       16,
                       FIELDS(pu_br_offset, pu_num_br_entries),
                       2,
                       {FB_TAKEN, FB_NOT_TAKEN}},
    [OPEN64_SWITCH] = {FB_SWITCH,
                       OPEN64_TARGETS,
                       sizeof(FB_Info_Switch),
                       4,
                       FIELDS(pu_switch_offset, pu_num_switch_entries),
                       0,
                       {0}},
    [OPEN64_COMPGOTO] = {FB_COMPGOTO,
                         OPEN64_TARGETS,
                         sizeof(FB_Info_Switch),
                         4,
                         FIELDS(pu_cgoto_offset, pu_num_cgoto_entries),
                         0,
                         {0}},
    [OPEN64_LOOP] = {FB_LOOP,
                     OPEN64_FREQS,
                     sizeof(FB_Info_Loop),
                     48,
                     FIELDS(pu_loop_offset, pu_num_loop_entries),
                     6,
                     {FB_ZERO, FB_POSITIVE, FB_OUT, FB_BACK, FB_LOOP_EXIT, FB_ITERATE}},
    [OPEN64_CIRCUIT] = {FB_SHORT_CIRCUIT,
                        OPEN64_FREQS,
                        sizeof(FB_Info_Circuit),
                        24,
                        FIELDS(pu_scircuit_offset, pu_num_scircuit_entries),
                        3,
                        {FB_LEFT, FB_RIGHT, FB_NEITHER}},
    [OPEN64_CALL] = {FB_CALL,
                     OPEN64_CALL_INFO,
                     sizeof(FB_Info_Call),
                     24,
                     FIELDS(pu_call_offset, pu_num_call_entries),
                     2,
                     {FB_ENTRY, FB_EXIT}},
    [OPEN64_VALUE] = {FB_VALUE,
                      OPEN64_VALUE_INFO,
                      sizeof(FB_Info_Value),
                      176,
                      FIELDS(pu_value_offset, pu_num_value_entries),
                      0,
                      {0}},
    [OPEN64_FP_BIN] = {FB_FP_BIN,
                       OPEN64_FREQS,
                       sizeof(FB_Info_Value_FP_Bin),
                       40,
                       FIELDS(pu_value_fp_bin_offset, pu_num_value_fp_bin_entries),
                       5,
                       {FB_FP_TOTAL, FB_LEFT_ZERO, FB_RIGHT_ZERO, FB_LEFT_ONE, FB_RIGHT_ONE}},
    [OPEN64_ICALL] = {FB_ICALL,
                      OPEN64_TNV,
                      sizeof(FB_TNV),
                      sizeof(FB_TNV),
                      FIELDS(pu_icall_offset, pu_num_icall_entries),
                      0,
                      {0}},
    [OPEN64_EDGE] = {FB_EDGE,
                     OPEN64_FREQS,
                     sizeof(FB_Info_Edge),
                     8,
                     FIELDS(pu_edge_offset, pu_num_edge_entries),
                     1,
                     {0}},
    [OPEN64_CG_VALUE] = {FB_VALUE,
                         OPEN64_TNV,
                         sizeof(FB_TNV),
                         sizeof(FB_TNV),
                         FIELDS(pu_value_offset, pu_instr_count),
                         0,
                         {0}},
    [OPEN64_STRIDE] = {FB_STRIDE,
                       OPEN64_TNV,
                       sizeof(FB_TNV),
                       sizeof(FB_TNV),
                       FIELDS(pu_stride_offset, pu_ld_count),
                       0,
                       {0}},
};

const char *fb_open64_function_name(const char *full_name) {
  const char *slash = strrchr(full_name, '/');
  return slash ? slash + 1 : full_name;
}

bool fb_open64_allocate_pus(Fb_File_Info *file, size_t count) {
  file->pu_headers = fb_arena_array(&file->arena, count, sizeof *file->pu_headers);
  file->pus = fb_arena_array(&file->arena, count, sizeof *file->pus);
  if (!file->pu_headers || !file->pus)
    return false;
  for (size_t i = 0; i < count; i++)
    file->pus[i] = (open64_pu){.file = file, .header = &file->pu_headers[i]};
  return true;
}

bool fb_open64_allocate_table(Fb_File_Info *file, open64_pu *pu, open64_table table,
                              uint32_t length) {
  pu->records[table] = fb_arena_array(&file->arena, length, fb_open64_forms[table].size);
  pu->lengths[table] = length;
  return pu->records[table] != NULL;
}

typedef int (*pu_comparison)(const open64_pu *pu, const void *key);

static int compare_address(const open64_pu *pu, const void *address) {
  return fb_compare_numbers(pu->header->runtime_fun_address, *(const uint64_t *)address);
}

static int compare_function(const open64_pu *pu, const void *function) {
  return strcmp(fb_open64_function_name(pu->name), function);
}

/* PUs with equal keys stay in the order that they have in the file. */
static int address_first(const void *left_item, const void *right_item) {
  const open64_pu *left = *(const open64_pu *const *)left_item;
  const open64_pu *right = *(const open64_pu *const *)right_item;
  int order = compare_address(left, &right->header->runtime_fun_address);
  return order ? order : (left > right) - (left < right);
}

static int function_first(const void *left_item, const void *right_item) {
  const open64_pu *left = *(const open64_pu *const *)left_item;
  const open64_pu *right = *(const open64_pu *const *)right_item;
  int order = compare_function(left, fb_open64_function_name(right->name));
  return order ? order : (left > right) - (left < right);
}

static const open64_pu **sorted_pus(Fb_File_Info *file,
                                    int (*compare)(const void *, const void *)) {
  size_t count = file->header.fb_pu_hdr_num;
  const open64_pu **list = (const open64_pu **)fb_arena_array(&file->arena, count, sizeof(void *));
  if (!list)
    return NULL;
  for (size_t i = 0; i < count; i++)
    list[i] = &file->pus[i];
  qsort((void *)list, count, sizeof(void *), compare);
  return list;
}

bool fb_open64_index(Fb_File_Info *file) {
  file->by_address = sorted_pus(file, address_first);
  file->by_function = sorted_pus(file, function_first);
  return file->by_address && file->by_function;
}

static size_t lower_bound(const open64_pu **list, size_t count, pu_comparison compare,
                          const void *key) {
  size_t first = 0;
  while (first < count) {
    size_t middle = first + (count - first) / 2;
    if (compare(list[middle], key) < 0)
      first = middle + 1;
    else
      count = middle;
  }
  return first;
}

/* Functions without an address of their own are all recorded at 0. */
const open64_pu *fb_open64_at(const Fb_File_Info *file, uint64_t address) {
  size_t count = file->header.fb_pu_hdr_num;
  size_t i = lower_bound(file->by_address, count, compare_address, &address);
  return address && i < count && !compare_address(file->by_address[i], &address)
             ? file->by_address[i]
             : NULL;
}

typedef struct {
  const char *next;
  const char *end;
} path;

/* Moves to the next component that is neither empty nor ".", and returns its length. */
static size_t next_component(path *rest) {
  for (;; rest->next++) {
    const char *slash = memchr(rest->next, '/', (size_t)(rest->end - rest->next));
    size_t length = (size_t)((slash ? slash : rest->end) - rest->next);
    if (rest->next == rest->end || length > 1 || (length == 1 && *rest->next != '.'))
      return length;
  }
}

static bool is_absolute(path whole) {
  return whole.next < whole.end && *whole.next == '/';
}

static bool is_same_path(path left, path right) {
  if (is_absolute(left) != is_absolute(right))
    return false;
  for (size_t length = 1; length; left.next += length, right.next += length) {
    length = next_component(&left);
    if (length != next_component(&right) || memcmp(left.next, right.next, length) != 0)
      return false;
  }
  return true;
}

const open64_pu *fb_open64_named(const Fb_File_Info *file, const char *source, size_t source_length,
                                 const char *function) {
  size_t count = file->header.fb_pu_hdr_num;
  for (size_t i = lower_bound(file->by_function, count, compare_function, function);
       i < count && !compare_function(file->by_function[i], function); i++) {
    const char *name = file->by_function[i]->name;
    const char *slash = strrchr(name, '/');
    if (is_same_path((path){name, slash ? slash : name}, (path){source, source + source_length}))
      return file->by_function[i];
  }
  return NULL;
}
