/* Reads both variants of Open64's version 2 format. The files have no checksums, so every offset,
 * length and count is checked for plausibility. Bytes that Open64 leaves uninitialised are read as
 * 0. */
#include "abi/open64_ident.h"
#include "open64/file.h"
#include "support/file.h"

#include <math.h>
#include <string.h>

typedef struct {
  Fb_File_Info *file;
  const uint8_t *bytes;
  uint64_t size;
  uint64_t data_end; /* No table may extend beyond this offset. */
  /* How many more bytes may be read. Without this limit, overlapping parts could claim memory out
   * of all proportion to the file. */
  uint64_t unspent;
  fb_problem problem;
} decoder;

static void refuse(decoder *in, fb_problem problem) {
  if (!in->problem)
    in->problem = problem;
}

/* Returns NULL after a problem. */
static const uint8_t *take(decoder *in, uint64_t offset, uint64_t size, uint64_t limit) {
  if (!fb_fits(offset, size, limit))
    refuse(in, "the file is cut short, or an offset in it is wrong");
  else if (size > in->unspent)
    refuse(in, "the file's tables overlap");
  if (in->problem)
    return NULL;
  in->unspent -= size;
  return in->bytes + offset;
}

static int32_t get_int(const uint8_t *bytes) {
  int32_t number = 0;
  memcpy(&number, bytes, sizeof number);
  return number;
}

static const uint8_t *get_freqs(decoder *in, const uint8_t *bytes, FB_FREQ *freqs, size_t count) {
  for (size_t i = 0; i < count; i++, bytes += OPEN64_FREQ_SIZE) {
    int32_t type = get_int(bytes);
    float value = 0;
    memcpy(&value, bytes + sizeof type, sizeof value);
    if (type < FB_FREQ_TYPE_ERROR || type > FB_FREQ_TYPE_EXACT)
      refuse(in, "a count is of no known type");
    else if (type < FB_FREQ_TYPE_GUESS)
      freqs[i] = fb_open64_no_count((FB_FREQ_TYPE)type);
    else if (isfinite(value) && value >= 0)
      freqs[i] = (FB_FREQ){(FB_FREQ_TYPE)type, value};
    else
      refuse(in, "a count is negative or not a number");
  }
  return bytes;
}

static void get_value(decoder *in, const uint8_t *bytes, FB_Info_Value *value) {
  memcpy(&value->num_values, bytes, sizeof value->num_values);
  if (value->num_values < 0 || value->num_values > FB_TNV_SIZE) {
    refuse(in, "a value record has an impossible number of values");
    return;
  }
  size_t count = (size_t)value->num_values;
  bytes = get_freqs(in, bytes + sizeof value->num_values, &value->exe_counter, 1);
  memcpy(value->value, bytes, count * sizeof *value->value);
  get_freqs(in, bytes + sizeof value->value, value->freq, count);
  for (size_t i = count; i < FB_TNV_SIZE; i++)
    value->freq[i] = fb_open64_no_count(FB_FREQ_TYPE_UNINIT);
}

/* Reads the target counts of one site, which start at *offset, and advances *offset to the next
 * site's. */
static void get_targets(decoder *in, int32_t length, uint64_t *offset, FB_Info_Switch *site) {
  if (length < 1)
    refuse(in, "a switch or computed goto lacks its default");
  uint64_t size = (uint64_t)(uint32_t)length * OPEN64_FREQ_SIZE;
  const uint8_t *bytes = take(in, *offset, size, in->data_end);
  FB_FREQ *freqs = bytes ? fb_arena_array(&in->file->arena, (size_t)length, sizeof *freqs) : NULL;
  if (!freqs) {
    refuse(in, fb_no_memory);
    return;
  }
  get_freqs(in, bytes, freqs, (size_t)length);
  *site = (FB_Info_Switch){(size_t)length, freqs};
  *offset += size;
}

static void get_record(decoder *in, const open64_form *form, const uint8_t *bytes, void *record) {
  bytes = get_freqs(in, bytes, record, form->freq_count);
  if (form->sort == OPEN64_CALL_INFO)
    ((FB_Info_Call *)record)->in_out_same = get_int(bytes) != 0;
  else if (form->sort == OPEN64_VALUE_INFO)
    get_value(in, bytes, record);
  else if (form->sort == OPEN64_TNV)
    memcpy(record, bytes, sizeof(FB_TNV));
}

static void get_table(decoder *in, open64_pu *pu, open64_table table) {
  const open64_form *form = &fb_open64_forms[table];
  uint32_t length = *fb_open64_field(pu->header, form->length_field);
  if (!length)
    return;
  /* In the PU header, the offset of the list of lengths comes right after the offset of the
   * counts. */
  const uint32_t *offsets = fb_open64_field(pu->header, form->offset_field);
  uint64_t base = (uint64_t)in->file->header.fb_profile_offset + pu->header->pu_file_offset;
  uint64_t targets = base + offsets[0];
  const uint8_t *bytes = take(in, base + offsets[form->sort == OPEN64_TARGETS],
                              (uint64_t)length * form->stored_size, in->data_end);
  if (!bytes || !fb_open64_allocate_table(in->file, pu, table, length))
    refuse(in, fb_no_memory);
  for (uint32_t id = 0; id < length && !in->problem; id++, bytes += form->stored_size) {
    if (form->sort == OPEN64_TARGETS)
      get_targets(in, get_int(bytes), &targets, fb_open64_record(pu, table, id));
    else
      get_record(in, form, bytes, fb_open64_record(pu, table, id));
  }
}

static void get_pu(decoder *in, open64_pu *pu, size_t *unnamed_bytes) {
  Pu_Hdr *header = pu->header;
  if (fb_open64_is_cg(in->file)) {
    header->runtime_fun_address = 0;
    header->pu_num_value_entries = 0;
    header->pu_value_fp_bin_offset = header->pu_num_value_fp_bin_entries = 0;
  }
  size_t size = in->file->header.fb_str_table_size;
  size_t room = header->pu_name_index < size ? size - header->pu_name_index : 0;
  room = room < *unnamed_bytes ? room : *unnamed_bytes;
  pu->name = in->file->strings + (room ? header->pu_name_index : 0);
  size_t length = strnlen(pu->name, room);
  if (length == room)
    refuse(in, "a name does not fit in the string table");
  *unnamed_bytes -= length + 1;
  for (open64_table table = 0; table < OPEN64_TABLES && !in->problem; table++)
    if (fb_open64_has_table(in->file, table))
      get_table(in, pu, table);
}

static fb_problem get_header(decoder *in) {
  Fb_Hdr *header = &in->file->header;
  if (in->size < sizeof *header)
    return fb_cut_short;
  memcpy(header, in->bytes, sizeof *header);
  bool is_cg = memcmp(header->fb_ident, FB_OPEN64_CG_IDENT, sizeof header->fb_ident) == 0;
  size_t ident_length = strnlen(header->fb_ident, sizeof header->fb_ident);
  memset(header->fb_ident + ident_length, 0, sizeof header->fb_ident - ident_length);
  if (header->fb_pu_hdr_ent_size != sizeof(Pu_Hdr))
    return fb_other_pu_header;
  if (header->phase_num < 0 || header->phase_num >= FB_PHASES || is_cg != fb_open64_is_cg(in->file))
    return "the phase is impossible for this variant of version 2";
  /* A file from the code generator (CG) has one extra byte at its end. */
  in->data_end = in->size - is_cg;
  if (!fb_fits(header->fb_str_table_offset, header->fb_str_table_size, in->data_end))
    return fb_cut_short;
  return NULL;
}

static fb_problem get_file(decoder *in) {
  Fb_File_Info *file = in->file;
  const Fb_Hdr *header = &file->header;
  in->problem = get_header(in);
  size_t pu_bytes = (size_t)header->fb_pu_hdr_num * sizeof(Pu_Hdr);
  const uint8_t *pu_headers = take(in, header->fb_pu_hdr_offset, pu_bytes, in->data_end);
  const uint8_t *strings =
      take(in, header->fb_str_table_offset, header->fb_str_table_size, in->data_end);
  if (!pu_headers || !strings)
    return in->problem;
  file->strings = fb_arena_array(&file->arena, header->fb_str_table_size, 1);
  if (!file->strings || !fb_open64_allocate_pus(file, header->fb_pu_hdr_num))
    return fb_no_memory;
  memcpy(file->strings, strings, header->fb_str_table_size);
  memcpy(file->pu_headers, pu_headers, pu_bytes);
  size_t unnamed_bytes = header->fb_str_table_size;
  for (uint32_t i = 0; i < header->fb_pu_hdr_num && !in->problem; i++)
    get_pu(in, &file->pus[i], &unnamed_bytes);
  if (!in->problem && !fb_open64_index(file))
    return fb_no_memory;
  return in->problem;
}

fb_problem fb_open64_decode(int descriptor, Fb_File_Info *file) {
  fb_buffer bytes = {0};
  uint64_t size = 0;
  fb_problem problem = fb_file_size(descriptor, &size);
  if (!problem)
    problem = fb_file_read_buffer(descriptor, 0, size, &bytes);
  if (!problem)
    problem =
        get_file(&(decoder){.file = file, .bytes = bytes.bytes, .size = size, .unspent = size});
  fb_buffer_free(&bytes);
  return problem;
}
