/* Writes both variants of version 2 as Open64's runtimes lay them out, but with zeros where those
 * leave bytes uninitialised. */
#include "abi/counters_abi.h"
#include "abi/open64_ident.h"
#include "open64/file.h"

#include <string.h>

/* Open64 fills the fields that it does not use with these. */
enum {
  MARK_HANDLE = 11111,
  MARK_EDGES = 222,
  MARK_ICALLS = 333,
  MARK_VALUES = 444,
  MARK_STRIDES = 555,
  MARK_FP_BINS = 666
};

enum { WHIRL_ALIGNMENT = 8 };

typedef struct {
  Fb_File_Info *file;
  fb_buffer *out;
  uint64_t rounded;
} encoder;

static void put_zeros(fb_buffer *out, size_t size) {
  uint8_t *room = fb_buffer_extend(out, size);
  if (room)
    memset(room, 0, size);
}

static void put_int(fb_buffer *out, int32_t number) {
  fb_put_bytes(out, &number, sizeof number);
}

static void put_freqs(encoder *to, const FB_FREQ *freqs, size_t count) {
  for (size_t i = 0; i < count; i++) {
    float value = (float)freqs[i]._value;
    /* A count of 2^53 or more may already have been rounded when it became a double. */
    to->rounded += value != freqs[i]._value || value >= 0x1p53;
    put_int(to->out, freqs[i]._type);
    fb_put_bytes(to->out, &value, sizeof value);
  }
}

static void put_value(encoder *to, const FB_Info_Value *value) {
  fb_put_fixed(to->out, (uint64_t)value->num_values);
  put_freqs(to, &value->exe_counter, 1);
  fb_put_bytes(to->out, value->value, sizeof value->value);
  put_freqs(to, value->freq, FB_TNV_SIZE);
}

static void put_record(encoder *to, const open64_form *form, const void *record) {
  const FB_Info_Switch *site = record;
  put_freqs(to, record, form->freq_count);
  if (form->sort == OPEN64_CALL_INFO)
    fb_put_fixed(to->out, ((const FB_Info_Call *)record)->in_out_same);
  else if (form->sort == OPEN64_VALUE_INFO)
    put_value(to, record);
  else if (form->sort == OPEN64_TNV)
    fb_put_bytes(to->out, record, sizeof(FB_TNV));
  else if (form->sort == OPEN64_TARGETS)
    put_freqs(to, site->freq_targets, site->size);
}

static void put_table(encoder *to, const open64_pu *pu, open64_table table, size_t base) {
  const open64_form *form = &fb_open64_forms[table];
  uint32_t *offsets = fb_open64_field(pu->header, form->offset_field);
  *fb_open64_field(pu->header, form->length_field) = pu->lengths[table];
  offsets[0] = (uint32_t)(to->out->size - base);
  for (uint32_t id = 0; id < pu->lengths[table]; id++)
    put_record(to, form, fb_open64_record(pu, table, id));
  if (form->sort != OPEN64_TARGETS)
    return;
  offsets[1] = (uint32_t)(to->out->size - base);
  for (uint32_t id = 0; id < pu->lengths[table]; id++)
    put_int(to->out, (int32_t)((const FB_Info_Switch *)fb_open64_record(pu, table, id))->size);
  put_zeros(to->out, -to->out->size % WHIRL_ALIGNMENT);
}

static void put_whirl_pu(encoder *to, const open64_pu *pu) {
  size_t base = to->out->size;
  pu->header->pu_file_offset = (uint32_t)(base - sizeof(Fb_Hdr));
  pu->header->pu_edge_offset = MARK_EDGES;
  pu->header->pu_stride_offset = MARK_STRIDES;
  for (open64_table table = 0; table < OPEN64_FIRST_CG; table++)
    put_table(to, pu, table, base);
}

static void put_cg_pu(encoder *to, const open64_pu *pu) {
  Pu_Hdr *header = pu->header;
  uint32_t edges = (uint32_t)to->out->size;
  for (open64_table table = 0; table <= OPEN64_CALL; table++)
    *fb_open64_field(header, fb_open64_forms[table].offset_field) = edges;
  header->pu_switch_target_offset = header->pu_cgoto_target_offset = edges;
  header->pu_icall_offset = MARK_ICALLS;
  for (open64_table table = OPEN64_FIRST_CG; table < OPEN64_TABLES; table++)
    put_table(to, pu, table, 0);
  header->pu_instr_exec_count = 0;
  for (uint32_t id = 0; id < pu->lengths[OPEN64_CG_VALUE]; id++)
    header->pu_instr_exec_count +=
        (uint32_t)((const FB_TNV *)fb_open64_record(pu, OPEN64_CG_VALUE, id))->_exec_counter;
}

static void put_pus(encoder *to) {
  for (uint32_t i = 0; i < to->file->header.fb_pu_hdr_num; i++) {
    const open64_pu *pu = &to->file->pus[i];
    pu->header->pu_handle = MARK_HANDLE;
    pu->header->pu_values_offset = MARK_VALUES;
    pu->header->pu_values_fp_bin_offset = MARK_FP_BINS;
    if (fb_open64_is_cg(to->file))
      put_cg_pu(to, pu);
    else
      put_whirl_pu(to, pu);
  }
}

/* The PU headers are copied in last, when their offsets are known. */
static void put_directory(encoder *to) {
  Fb_Hdr *header = &to->file->header;
  header->fb_pu_hdr_offset = (uint32_t)to->out->size;
  put_zeros(to->out, header->fb_pu_hdr_num * sizeof(Pu_Hdr));
  header->fb_str_table_offset = (uint32_t)to->out->size;
  fb_put_bytes(to->out, to->file->strings, header->fb_str_table_size);
}

fb_problem fb_open64_encode(Fb_File_Info *file, fb_buffer *out, uint64_t *rounded) {
  encoder to = {file, out, 0};
  Fb_Hdr *header = &file->header;
  header->fb_version = FB_OPEN64_VERSION;
  header->fb_pu_hdr_ent_size = sizeof(Pu_Hdr);
  put_zeros(out, sizeof *header);
  if (fb_open64_is_cg(file)) {
    memcpy(header->fb_ident, FB_OPEN64_CG_IDENT, sizeof FB_OPEN64_CG_IDENT);
    put_directory(&to);
    put_pus(&to);
    put_zeros(out, 1);
  } else {
    memcpy(header->fb_ident, INSTR_FILE_IDENT, sizeof INSTR_FILE_IDENT);
    header->fb_profile_offset = sizeof *header;
    put_pus(&to);
    put_directory(&to);
  }
  if (out->failed)
    return fb_no_memory;
  if (out->size > UINT32_MAX)
    return fb_too_large;
  memcpy(out->bytes, header, sizeof *header);
  memcpy(out->bytes + header->fb_pu_hdr_offset, file->pu_headers,
         header->fb_pu_hdr_num * sizeof(Pu_Hdr));
  *rounded += to.rounded;
  return NULL;
}
