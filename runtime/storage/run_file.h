/* The file in which one process keeps its trace or its dead writes. No descriptor is kept for it,
 * so the program can close or reuse any. All of this needs the runtime's lock. */
#ifndef INSTR_RUNTIME_STORAGE_RUN_FILE_H
#define INSTR_RUNTIME_STORAGE_RUN_FILE_H

#include "abi/trace_abi.h"
#include "os/process.h"

struct run_file {
  char folder[PATH_MAX];
  char path[PATH_MAX];
  uint32_t process; /* The id of the process that created the file. */
};

/* Decides where the process's files go, unless that has been done. */
void run_file_choose_folder(struct run_file *file, const struct instr_site_module *module);

/* Creates "<program>-<pid><suffix>", or a similar name that is free, and writes its header. Both
 * functions return a descriptor or a negated errno value. */
int run_file_create(struct run_file *file, const char *ident, const char *suffix);
int run_file_open(const struct run_file *file);

/* False in a child that has no file of its own yet. */
bool run_file_is_own(const struct run_file *file);

/* Says that `what` stopped because of the negated errno value `error`. */
void run_file_warn(const struct run_file *file, const char *what, int error);

/* The path of the image that holds `address`. It lasts until the next call. */
const char *image_path(const void *address);

#endif
