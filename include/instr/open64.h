/* Open64's feedback reader, under Open64's names. Link with -lfeedback.
 *
 * These calls take any feedback file or folder and present it as Open64's records. A PU, or program
 * unit, is a function. No call prints, exits or aborts. A NULL handle has no records, and a record
 * that does not exist is returned as NULL. All results are read-only and stay valid until
 * Close_Feedback_Files. Threads may read concurrently, but not while one of them opens or closes
 * files. */
#ifndef INSTR_OPEN64_H
#define INSTR_OPEN64_H

#include <instr/feedback.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  PROFILE_PHASE_NONE = -1,
  PROFILE_PHASE_BEFORE_VHO,
  PROFILE_PHASE_BEFORE_LNO,
  PROFILE_PHASE_BEFORE_WOPT,
  PROFILE_PHASE_BEFORE_CG,
  PROFILE_PHASE_BEFORE_REGION,
  PROFILE_PHASE_LAST
} PROFILE_PHASE;

/* ---- Headers, as in a version 2 file ---- */

typedef struct {
  char fb_ident[16];
  uint32_t fb_version;
  uint32_t fb_profile_offset;
  uint32_t fb_pu_hdr_offset;
  uint32_t fb_pu_hdr_ent_size;
  uint32_t fb_pu_hdr_num;
  uint32_t fb_str_table_offset;
  uint32_t fb_str_table_size;
  int32_t phase_num;
} Fb_Hdr;

typedef struct {
  int32_t pu_checksum;
  int32_t pu_size;
  uint64_t runtime_fun_address;
  uint32_t pu_name_index, pu_file_offset;
  uint32_t pu_inv_offset, pu_num_inv_entries;
  uint32_t pu_br_offset, pu_num_br_entries;
  uint32_t pu_switch_offset, pu_switch_target_offset, pu_num_switch_entries;
  uint32_t pu_cgoto_offset, pu_cgoto_target_offset, pu_num_cgoto_entries;
  uint32_t pu_loop_offset, pu_num_loop_entries;
  uint32_t pu_scircuit_offset, pu_num_scircuit_entries;
  uint32_t pu_call_offset, pu_num_call_entries;
  uint32_t pu_value_offset, pu_num_value_entries;
  uint32_t pu_value_fp_bin_offset, pu_num_value_fp_bin_entries;
  uint32_t pu_icall_offset, pu_num_icall_entries;
  uint32_t pu_handle;
  uint32_t pu_edge_offset, pu_num_edge_entries;
  uint32_t pu_instr_count, pu_instr_exec_count;
  uint32_t pu_values_offset, pu_values_fp_bin_offset;
  uint32_t pu_ld_count, pu_stride_offset;
  uint32_t pad;
} Pu_Hdr;

/* ---- Records ---- */

typedef enum {
  FB_FREQ_TYPE_ERROR = -3,
  FB_FREQ_TYPE_UNINIT,
  FB_FREQ_TYPE_UNKNOWN,
  FB_FREQ_TYPE_GUESS,
  FB_FREQ_TYPE_EXACT
} FB_FREQ_TYPE;

/* The value is a double rather than Open64's float, and so is exact up to 2^53. If the type is
 * negative, the value equals the type. */
typedef struct {
  FB_FREQ_TYPE _type;
  double _value;
} FB_FREQ;

enum { FB_TNV_SIZE = 10 };

typedef struct {
  uint32_t _id;
  int32_t _flag;
  uint64_t _address, _exec_counter, _clear_counter, _sample_counter;
  uint64_t _stride_steps, _zero_std_counter;
  uint64_t _values[FB_TNV_SIZE];
  uint64_t _counters[FB_TNV_SIZE]; /* 0 marks a free slot. */
} FB_TNV;

typedef struct {
  FB_FREQ freq_invoke;
} FB_Info_Invoke;

typedef struct {
  FB_FREQ freq_taken, freq_not_taken;
} FB_Info_Branch;

typedef struct {
  size_t size;
  const FB_FREQ *freq_targets; /* The default, then the cases. */
} FB_Info_Switch;

typedef struct {
  FB_FREQ freq_zero, freq_positive, freq_out, freq_back, freq_exit, freq_iterate;
} FB_Info_Loop;

typedef struct {
  FB_FREQ freq_left, freq_right, freq_neither;
} FB_Info_Circuit;

typedef struct {
  FB_FREQ freq_entry, freq_exit;
  bool in_out_same;
} FB_Info_Call;

typedef struct {
  int64_t num_values;
  FB_FREQ exe_counter;
  int64_t value[FB_TNV_SIZE];
  FB_FREQ freq[FB_TNV_SIZE];
} FB_Info_Value;

typedef struct {
  FB_FREQ exe_counter, zopnd0, zopnd1, uopnd0, uopnd1;
} FB_Info_Value_FP_Bin;

typedef struct {
  FB_FREQ freq_edge;
} FB_Info_Edge;

typedef struct {
  FB_TNV tnv;
} FB_Info_Icall, FB_Info_Stride, FB_Info_CG_Value;

/* ---- Files ---- */

typedef struct Fb_File_Info Fb_File_Info;
typedef const struct PU_Profile_Handle *PU_PROFILE_HANDLE;

typedef struct {
  const Fb_File_Info *const *files; /* In load order. */
  size_t size;
} Fb_File_Info_Vector;

FB_API extern Fb_File_Info_Vector Feedback_File_Info[PROFILE_PHASE_LAST];
FB_API extern bool Feedback_Enabled[PROFILE_PHASE_LAST];

/* Loads a file, or the sum of a folder, and lists it once under each phase that it holds. On
 * failure nothing is listed and `error`, unless NULL, says why. A damaged file in a folder is a
 * failure. */
FB_API fb_status Process_Feedback_File(const char *path, fb_error *error);
FB_API void Close_Feedback_Files(void);

/* For anything but a version 2 file, these return what its export to version 2 would contain. */
FB_API const Fb_Hdr *Get_File_Header(const Fb_File_Info *file);
FB_API const Pu_Hdr *Get_Pu_Hdr_Table(const Fb_File_Info *file);
FB_API const char *Get_Str_Table(const Fb_File_Info *file);
FB_API PROFILE_PHASE Get_Phase_Num(const Fb_File_Info *file);

/* ---- PUs ---- */

/* Each of these finds a handle for every file that has the PU, in load order. It returns their
 * number, and stores the first `capacity` of them. A full name is "<source file>/<function>". */
FB_API size_t Get_PU_Profile(const char *pu_name, const char *source_file,
                             Fb_File_Info_Vector files, PU_PROFILE_HANDLE *handles,
                             size_t capacity);

/* This one skips PUs without edges. */
FB_API size_t Get_CG_PU_Profile(const char *full_name, Fb_File_Info_Vector files,
                                PU_PROFILE_HANDLE *handles, size_t capacity);

/* This one skips PUs that have neither strides nor values from the code generator (CG). */
FB_API size_t Get_CG_PU_Value_Profile(const char *full_name, Fb_File_Info_Vector files,
                                      PU_PROFILE_HANDLE *handles, size_t capacity);

/* Returns the PU's full name. */
FB_API const char *Get_PU_Name(PU_PROFILE_HANDLE pu);
FB_API int32_t Get_PU_Checksum(PU_PROFILE_HANDLE pu);

/* These return the full name and the size of the PU at `address`, which is a target of one of
 * `pu`'s indirect calls. If there is none, they return NULL and -1. Addresses differ between runs,
 * so only `pu`'s own file is searched. */
FB_API const char *PU_Addr_Name_Map(PU_PROFILE_HANDLE pu, uint64_t address);
FB_API int32_t PU_Addr_Pusize_Map(PU_PROFILE_HANDLE pu, uint64_t address);

FB_API size_t Get_Invoke_Table_Size(PU_PROFILE_HANDLE pu);
FB_API size_t Get_Branch_Table_Size(PU_PROFILE_HANDLE pu);
FB_API size_t Get_Switch_Table_Size(PU_PROFILE_HANDLE pu);
FB_API size_t Get_Compgoto_Table_Size(PU_PROFILE_HANDLE pu);
FB_API size_t Get_Loop_Table_Size(PU_PROFILE_HANDLE pu);
FB_API size_t Get_Short_Circuit_Table_Size(PU_PROFILE_HANDLE pu);
FB_API size_t Get_Call_Table_Size(PU_PROFILE_HANDLE pu);
FB_API size_t Get_Icall_Table_Size(PU_PROFILE_HANDLE pu);
FB_API size_t Get_Value_Table_Size(PU_PROFILE_HANDLE pu);
FB_API size_t Get_Value_FP_Bin_Table_Size(PU_PROFILE_HANDLE pu);
FB_API size_t Get_Edge_Table_Size(PU_PROFILE_HANDLE pu);
FB_API size_t Get_CG_Value_Table_Size(PU_PROFILE_HANDLE pu);
FB_API size_t Get_Stride_Table_Size(PU_PROFILE_HANDLE pu);

/* Ids start at 0, for strides too. */
FB_API const FB_Info_Invoke *Get_Invoke_Profile(PU_PROFILE_HANDLE pu, size_t id);
FB_API const FB_Info_Branch *Get_Branch_Profile(PU_PROFILE_HANDLE pu, size_t id);
FB_API const FB_Info_Switch *Get_Switch_Profile(PU_PROFILE_HANDLE pu, size_t id);
FB_API const FB_Info_Switch *Get_Compgoto_Profile(PU_PROFILE_HANDLE pu, size_t id);
FB_API const FB_Info_Loop *Get_Loop_Profile(PU_PROFILE_HANDLE pu, size_t id);
FB_API const FB_Info_Circuit *Get_Short_Circuit_Profile(PU_PROFILE_HANDLE pu, size_t id);
FB_API const FB_Info_Call *Get_Call_Profile(PU_PROFILE_HANDLE pu, size_t id);
FB_API const FB_Info_Icall *Get_Icall_Profile(PU_PROFILE_HANDLE pu, size_t id);
FB_API const FB_Info_Value *Get_Value_Profile(PU_PROFILE_HANDLE pu, size_t id);
FB_API const FB_Info_Value_FP_Bin *Get_Value_FP_Bin_Profile(PU_PROFILE_HANDLE pu, size_t id);
FB_API const FB_Info_Edge *Get_Edge_Profile(PU_PROFILE_HANDLE pu, size_t id);
FB_API const FB_Info_CG_Value *Get_CG_Value_Profile(PU_PROFILE_HANDLE pu, size_t id);
FB_API const FB_Info_Stride *Get_Stride_Profile(PU_PROFILE_HANDLE pu, size_t id);

#ifdef __cplusplus
}
#endif
#endif
