/* Prints all that <instr/open64.h> gives for a file, in the form of the fixtures' expected.json. */
#include <instr/open64.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static PU_PROFILE_HANDLE pu;

static void print_freq(FB_FREQ freq) {
  static const char *const types[] = {"ERROR", "UNINIT", "UNKNOWN", "GUESS", "EXACT"};
  printf("[\"%s\", %.0f]", types[freq._type - FB_FREQ_TYPE_ERROR], freq._value);
}

static void print_freqs(const FB_FREQ *freqs, size_t count) {
  putchar('[');
  for (size_t i = 0; i < count; i++) {
    printf("%s", i ? ", " : "");
    print_freq(freqs[i]);
  }
  putchar(']');
}

static void print_numbers(const char *key, const void *numbers, size_t count) {
  printf(", \"%s\": [", key);
  for (size_t i = 0; i < count; i++)
    printf("%s%" PRId64, i ? ", " : "", ((const int64_t *)numbers)[i]);
  putchar(']');
}

#define FIRST(field) (printf("{\"" #field "\": "), print_freq(record->field))
#define NEXT(field) (printf(", \"" #field "\": "), print_freq(record->field))
#define LAST(field) (NEXT(field), putchar('}'))

static void print_invoke(const FB_Info_Invoke *record) {
  print_freq(record->freq_invoke);
}

static void print_edge(const FB_Info_Edge *record) {
  print_freq(record->freq_edge);
}

static void print_branch(const FB_Info_Branch *record) {
  FIRST(freq_taken), LAST(freq_not_taken);
}

static void print_switch(const FB_Info_Switch *record) {
  print_freqs(record->freq_targets, record->size);
}

static void print_loop(const FB_Info_Loop *record) {
  FIRST(freq_zero), NEXT(freq_positive), NEXT(freq_out), NEXT(freq_back), NEXT(freq_exit);
  LAST(freq_iterate);
}

static void print_circuit(const FB_Info_Circuit *record) {
  FIRST(freq_left), NEXT(freq_right), LAST(freq_neither);
}

static void print_call(const FB_Info_Call *record) {
  FIRST(freq_entry), NEXT(freq_exit);
  printf(", \"in_out_same\": %d}", record->in_out_same);
}

static void print_product(const FB_Info_Value_FP_Bin *record) {
  FIRST(exe_counter), NEXT(zopnd0), NEXT(zopnd1), NEXT(uopnd0), LAST(uopnd1);
}

static void print_value(const FB_Info_Value *record) {
  FIRST(exe_counter);
  print_numbers("value", record->value, (size_t)record->num_values);
  printf(", \"num_values\": %" PRId64 ", \"freq\": ", record->num_values);
  print_freqs(record->freq, (size_t)record->num_values);
  putchar('}');
}

static void open_tnv(const FB_TNV *tnv) {
  printf("{\"id\": %" PRIu32 ", \"flag\": %" PRId32 ", \"address\": %" PRIu64
         ", \"exec_counter\": %" PRIu64 ", \"clear_counter\": %" PRIu64
         ", \"sample_counter\": %" PRIu64 ", \"stride_steps\": %" PRId64
         ", \"zero_std_counter\": %" PRIu64,
         tnv->_id, tnv->_flag, tnv->_address, tnv->_exec_counter, tnv->_clear_counter,
         tnv->_sample_counter, (int64_t)tnv->_stride_steps, tnv->_zero_std_counter);
  print_numbers("values", tnv->_values, FB_TNV_SIZE);
  print_numbers("counters", tnv->_counters, FB_TNV_SIZE);
}

static void print_stride(const FB_Info_Stride *record) {
  open_tnv(&record->tnv);
  putchar('}');
}

static void print_icall(const FB_Info_Icall *record) {
  open_tnv(&record->tnv);
  for (size_t i = 0; i < FB_TNV_SIZE; i++) {
    const char *name = PU_Addr_Name_Map(pu, record->tnv._values[i]);
    printf("%s", i ? ", " : ", \"names\": [");
    if (name && PU_Addr_Pusize_Map(pu, record->tnv._values[i]) >= 0)
      printf("\"%s\"", name);
    else
      printf("null");
  }
  printf("]}");
}

#define PRINT_TABLE(key, K, print)                                                                 \
  do {                                                                                             \
    printf(",\n\"" key "\": [");                                                                   \
    for (size_t id = 0; id < Get_##K##_Table_Size(pu); id++) {                                     \
      printf("%s", id ? ", " : "");                                                                \
      print(Get_##K##_Profile(pu, id));                                                            \
    }                                                                                              \
    printf("%s", Get_##K##_Profile(pu, Get_##K##_Table_Size(pu)) ? "" : "]");                      \
  } while (0)

static void print_whirl_tables(void) {
  PRINT_TABLE("invoke", Invoke, print_invoke);
  PRINT_TABLE("branch", Branch, print_branch);
  PRINT_TABLE("switch", Switch, print_switch);
  PRINT_TABLE("compgoto", Compgoto, print_switch);
  PRINT_TABLE("loop", Loop, print_loop);
}

static void print_more_whirl_tables(void) {
  PRINT_TABLE("short_circuit", Short_Circuit, print_circuit);
  PRINT_TABLE("call", Call, print_call);
  PRINT_TABLE("value", Value, print_value);
  PRINT_TABLE("value_fp_bin", Value_FP_Bin, print_product);
  PRINT_TABLE("icall", Icall, print_icall);
}

static void print_cg_tables(void) {
  PRINT_TABLE("edge", Edge, print_edge);
  PRINT_TABLE("cg_value", CG_Value, print_stride);
  PRINT_TABLE("stride", Stride, print_stride);
}

/* The fields of Pu_Hdr from pu_name_index on, in order. */
static void print_offsets(const Pu_Hdr *header) {
  uint32_t fields[(sizeof *header - offsetof(Pu_Hdr, pu_name_index)) / sizeof(uint32_t)];
  memcpy(fields, (const char *)header + offsetof(Pu_Hdr, pu_name_index), sizeof fields);
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
    printf("%s%" PRIu32, i ? ", " : ", \"offsets\": [", fields[i]);
  putchar(']');
}

static void print_pu(Fb_File_Info_Vector files, const Pu_Hdr *header, const char *name) {
  const char *function = strrchr(name, '/') + 1;
  char source[4096];
  snprintf(source, sizeof source, "./%.*s", (int)(function - name - 1), name);
  bool is_cg = Get_Phase_Num(*files.files) == PROFILE_PHASE_BEFORE_REGION;
  pu = NULL;
  if (!is_cg)
    Get_PU_Profile(function, *name == '/' ? source + 2 : source, files, &pu, 1);
  else if (!Get_CG_PU_Profile(name, files, &pu, 1))
    Get_CG_PU_Value_Profile(name, files, &pu, 1);
  printf("{\"name\": \"%s\", \"checksum\": %" PRId32 ", \"size\": %" PRId32
         ", \"address\": %" PRIu64,
         pu ? Get_PU_Name(pu) : name, Get_PU_Checksum(pu), header->pu_size,
         header->runtime_fun_address);
  print_offsets(header);
  if (is_cg) {
    print_cg_tables();
  } else {
    print_whirl_tables();
    print_more_whirl_tables();
  }
  putchar('}');
}

static void print_file(Fb_File_Info_Vector files) {
  const Fb_Hdr *header = Get_File_Header(*files.files);
  printf("{\"header\": [%" PRIu32 ", %" PRIu32 ", %" PRIu32 ", %" PRIu32 ", %" PRIu32 ", %" PRIu32
         ", %" PRIu32 ", %" PRId32 "], \"pus\": [",
         header->fb_version, header->fb_profile_offset, header->fb_pu_hdr_offset,
         header->fb_pu_hdr_ent_size, header->fb_pu_hdr_num, header->fb_str_table_offset,
         header->fb_str_table_size, header->phase_num);
  for (uint32_t i = 0; i < header->fb_pu_hdr_num; i++) {
    const Pu_Hdr *own = &Get_Pu_Hdr_Table(*files.files)[i];
    printf("%s", i ? ",\n" : "\n");
    print_pu(files, own, Get_Str_Table(*files.files) + own->pu_name_index);
  }
  puts("]}");
}

int main(int argc, char **argv) {
  fb_error error;
  if (argc != 2)
    return 2;
  if (Process_Feedback_File(argv[1], &error) != FB_OK) {
    fprintf(stderr, "%s\n", error.message);
    return 1;
  }
  for (int phase = 0; phase < PROFILE_PHASE_LAST; phase++)
    if (Feedback_Enabled[phase])
      print_file(Feedback_File_Info[phase]);
  Close_Feedback_Files();
}
