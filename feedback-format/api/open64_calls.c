/* Implements the calls of <instr/open64.h>. */
#include "api/open64_convert.h"
#include "support/file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

Fb_File_Info_Vector Feedback_File_Info[PROFILE_PHASE_LAST];
bool Feedback_Enabled[PROFILE_PHASE_LAST];

/* The feedback that one path holds, split by phase. */
typedef struct {
  Fb_File_Info *files[PROFILE_PHASE_LAST];
} loaded;

static void free_file(Fb_File_Info *file) {
  if (file)
    fb_arena_free(&file->arena);
  free(file);
}

static fb_problem load_version_2(int descriptor, loaded *out) {
  Fb_File_Info *file = calloc(1, sizeof *file);
  fb_problem problem = file ? fb_open64_decode(descriptor, file) : fb_no_memory;
  close(descriptor);
  if (problem)
    free_file(file);
  else
    out->files[file->header.phase_num] = file;
  return problem;
}

/* The records are also encoded, because that is what fills in the offsets in their headers. */
static fb_status load_phase(fb_profile *profile, const char *path, int phase, loaded *out,
                            fb_error *error) {
  Fb_File_Info *file = out->files[phase] = calloc(1, sizeof *file);
  if (!file)
    return fb_report(error, path, fb_no_memory);
  open64_losses losses = {0};
  fb_status status = fb_open64_convert(profile, phase, file, &losses, error);
  if (status != FB_OK)
    return status;
  fb_buffer bytes = {0};
  uint64_t rounded = 0;
  fb_problem problem = fb_open64_encode(file, &bytes, &rounded);
  fb_buffer_free(&bytes);
  return fb_report(error, path, problem);
}

static void keep_warning(void *warning, const char *message) {
  fb_error *first = warning;
  if (!*first->message)
    strncat(first->message, message, sizeof first->message - 1);
}

static fb_status load_profile(const char *path, loaded *out, fb_error *error) {
  fb_error warning = {""};
  fb_options options = {.size = sizeof options, .warn = keep_warning, .context = &warning};
  fb_profile *profile = NULL;
  fb_status status = fb_profile_open(&path, 1, &options, &profile, error);
  if (*warning.message) {
    status = FB_ERR_FORMAT;
    if (error)
      *error = warning;
  }
  for (int phase = 0; phase < PROFILE_PHASE_LAST && status == FB_OK; phase++)
    if (fb_profile_phases(profile) >> phase & 1)
      status = load_phase(profile, path, phase, out, error);
  fb_profile_close(profile);
  return status;
}

static bool make_room(const loaded *fresh) {
  for (int phase = 0; phase < PROFILE_PHASE_LAST; phase++) {
    Fb_File_Info_Vector *list = &Feedback_File_Info[phase];
    if (!fresh->files[phase])
      continue;
    void *files = reallocarray((void *)list->files, list->size + 1, sizeof(void *));
    if (!files)
      return false;
    list->files = (const Fb_File_Info **)files;
  }
  return true;
}

fb_status Process_Feedback_File(const char *path, fb_error *error) {
  loaded fresh = {0};
  int descriptor = fb_file_open_form(path, FB_FORM_OPEN64);
  fb_status status = descriptor >= 0 ? fb_report(error, path, load_version_2(descriptor, &fresh))
                                     : load_profile(path, &fresh, error);
  if (status == FB_OK && !make_room(&fresh))
    status = fb_report(error, path, fb_no_memory);
  for (int phase = 0; phase < PROFILE_PHASE_LAST; phase++) {
    Fb_File_Info_Vector *list = &Feedback_File_Info[phase];
    if (status != FB_OK) {
      free_file(fresh.files[phase]);
    } else if (fresh.files[phase]) {
      ((const Fb_File_Info **)list->files)[list->size++] = fresh.files[phase];
      Feedback_Enabled[phase] = true;
    }
  }
  return status;
}

void Close_Feedback_Files(void) {
  for (int phase = 0; phase < PROFILE_PHASE_LAST; phase++) {
    Fb_File_Info_Vector *list = &Feedback_File_Info[phase];
    for (size_t i = 0; i < list->size; i++)
      free_file((Fb_File_Info *)list->files[i]);
    free((void *)list->files);
    *list = (Fb_File_Info_Vector){0};
    Feedback_Enabled[phase] = false;
  }
}

const Fb_Hdr *Get_File_Header(const Fb_File_Info *file) {
  return file ? &file->header : NULL;
}

const Pu_Hdr *Get_Pu_Hdr_Table(const Fb_File_Info *file) {
  return file ? file->pu_headers : NULL;
}

const char *Get_Str_Table(const Fb_File_Info *file) {
  return file ? file->strings : NULL;
}

PROFILE_PHASE Get_Phase_Num(const Fb_File_Info *file) {
  return file ? (PROFILE_PHASE)file->header.phase_num : PROFILE_PHASE_NONE;
}

typedef struct {
  const char *source;
  size_t source_length;
  const char *function;
  /* A bit for each table. Unless it is 0, the PU must have one of those tables. */
  unsigned tables;
} query;

static bool has_any(const open64_pu *pu, unsigned tables) {
  for (open64_table table = 0; table < OPEN64_TABLES; table++)
    if (tables >> table & 1 && pu->lengths[table])
      return true;
  return !tables;
}

static size_t find_handles(query wanted, Fb_File_Info_Vector files, PU_PROFILE_HANDLE *handles,
                           size_t capacity) {
  size_t count = 0;
  for (size_t i = 0; i < files.size && wanted.source && wanted.function; i++) {
    const open64_pu *pu =
        fb_open64_named(files.files[i], wanted.source, wanted.source_length, wanted.function);
    if (!pu || !has_any(pu, wanted.tables))
      continue;
    if (count < capacity)
      handles[count] = pu;
    count++;
  }
  return count;
}

static query split_name(const char *full_name, unsigned tables) {
  const char *slash = full_name ? strrchr(full_name, '/') : NULL;
  if (!slash)
    return (query){"", 0, full_name, tables};
  return (query){full_name, (size_t)(slash - full_name), slash + 1, tables};
}

size_t Get_PU_Profile(const char *pu_name, const char *source_file, Fb_File_Info_Vector files,
                      PU_PROFILE_HANDLE *handles, size_t capacity) {
  query wanted = {source_file, source_file ? strlen(source_file) : 0, pu_name, 0};
  return find_handles(wanted, files, handles, capacity);
}

size_t Get_CG_PU_Profile(const char *full_name, Fb_File_Info_Vector files,
                         PU_PROFILE_HANDLE *handles, size_t capacity) {
  return find_handles(split_name(full_name, 1U << OPEN64_EDGE), files, handles, capacity);
}

size_t Get_CG_PU_Value_Profile(const char *full_name, Fb_File_Info_Vector files,
                               PU_PROFILE_HANDLE *handles, size_t capacity) {
  query wanted = split_name(full_name, 1U << OPEN64_STRIDE | 1U << OPEN64_CG_VALUE);
  return find_handles(wanted, files, handles, capacity);
}

const char *Get_PU_Name(PU_PROFILE_HANDLE pu) {
  return pu ? pu->name : NULL;
}

int32_t Get_PU_Checksum(PU_PROFILE_HANDLE pu) {
  return pu ? pu->header->pu_checksum : 0;
}

const char *PU_Addr_Name_Map(PU_PROFILE_HANDLE pu, uint64_t address) {
  return pu ? Get_PU_Name(fb_open64_at(pu->file, address)) : NULL;
}

int32_t PU_Addr_Pusize_Map(PU_PROFILE_HANDLE pu, uint64_t address) {
  const open64_pu *target = pu ? fb_open64_at(pu->file, address) : NULL;
  return target ? target->header->pu_size : -1;
}

static size_t length_of(PU_PROFILE_HANDLE pu, open64_table table) {
  return pu ? pu->lengths[table] : 0;
}

static const void *record_of(PU_PROFILE_HANDLE pu, open64_table table, size_t id) {
  return id < length_of(pu, table) ? fb_open64_record(pu, table, id) : NULL;
}

#define DEFINE_TABLE_CALLS(name, type, table)                                                      \
  size_t Get_##name##_Table_Size(PU_PROFILE_HANDLE pu) {                                           \
    return length_of(pu, table);                                                                   \
  }                                                                                                \
  const FB_Info_##type *Get_##name##_Profile(PU_PROFILE_HANDLE pu, size_t id) {                    \
    return record_of(pu, table, id);                                                               \
  }

DEFINE_TABLE_CALLS(Invoke, Invoke, OPEN64_INVOKE)
DEFINE_TABLE_CALLS(Branch, Branch, OPEN64_BRANCH)
DEFINE_TABLE_CALLS(Switch, Switch, OPEN64_SWITCH)
DEFINE_TABLE_CALLS(Compgoto, Switch, OPEN64_COMPGOTO)
DEFINE_TABLE_CALLS(Loop, Loop, OPEN64_LOOP)
DEFINE_TABLE_CALLS(Short_Circuit, Circuit, OPEN64_CIRCUIT)
DEFINE_TABLE_CALLS(Call, Call, OPEN64_CALL)
DEFINE_TABLE_CALLS(Icall, Icall, OPEN64_ICALL)
DEFINE_TABLE_CALLS(Value, Value, OPEN64_VALUE)
DEFINE_TABLE_CALLS(Value_FP_Bin, Value_FP_Bin, OPEN64_FP_BIN)
DEFINE_TABLE_CALLS(Edge, Edge, OPEN64_EDGE)
DEFINE_TABLE_CALLS(CG_Value, CG_Value, OPEN64_CG_VALUE)
DEFINE_TABLE_CALLS(Stride, Stride, OPEN64_STRIDE)
