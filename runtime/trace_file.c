#include "trace_file.h"

#include "draft.h"
#include "symbols.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Each container's first process has the same id. */
enum { NUMBERED_ATTEMPTS = 8, ALL_ATTEMPTS = 16 };

const char *image_path(const void *address) {
  static char path[PATH_MAX];
  struct loaded_object object;
  object_find(address, &object);
  if (object.path[0])
    return absolute_path(NULL, object.path + (bytes_equal(object.path, "./", 2) ? 2 : 0), path)
               ? object.path
               : path;
  path[0] = '\0';
  const char *name = object_name(&object, path, sizeof path);
  return path[0] ? path : name;
}

void run_file_choose_folder(struct run_file *file, const struct instr_site_module *module) {
  if (file->folder[0])
    return;
  const char *folder = this_process.chosen_folder;
  if (!folder[0])
    folder = secure_getenv("INSTR_FEEDBACK");
  if (!folder || !folder[0])
    folder = module->folder;
  absolute_path(this_process.start_folder, folder, file->folder);
}

static bool choose_name(struct run_file *file, const char *suffix, unsigned attempt) {
  const char *program = path_basename(image_path(NULL));
  while (*program == '.')
    program++;
  size_t length = string_length(program);
  struct text path = text_start(file->path, sizeof file->path);
  text_add(&path, file->folder);
  text_add(&path, path.size && file->path[path.size - 1] == '/' ? "" : "/");
  text_add_bytes(&path, program, length < STEM_SIZE ? length : STEM_SIZE);
  text_add(&path, "-");
  text_add_number(&path, file->process, 10);
  if (attempt) {
    text_add(&path, "-");
    text_add_number(&path, attempt < NUMBERED_ATTEMPTS ? attempt : process_random(&this_process),
                    10);
  }
  text_add(&path, suffix);
  return !path.cut;
}

int run_file_create(struct run_file *file, const char *ident, const char *suffix) {
  file->process = (uint32_t)SYS(getpid);
  int fd = folder_open(file->folder);
  if (fd < 0)
    return fd;
  sys_close(fd);
  fd = -EEXIST;
  for (unsigned attempt = 0; attempt < ALL_ATTEMPTS && fd == -EEXIST; attempt++)
    fd = choose_name(file, suffix, attempt)
             ? sys_open(AT_FDCWD, file->path, O_RDWR | O_CREAT | O_EXCL)
             : -ENAMETOOLONG;
  if (fd < 0)
    return fd;
  struct timespec now = {0, 0};
  SYS(clock_gettime, CLOCK_REALTIME, &now);
  struct instr_run_header header = {.version = INSTR_RUN_VERSION,
                                    .process = file->process,
                                    .start_milliseconds = (uint16_t)(now.tv_nsec / 1000000),
                                    .start_seconds = (uint32_t)now.tv_sec};
  bytes_copy(header.ident, ident, string_length(ident));
  int error = sys_write_at(fd, &header, sizeof header, 0);
  if (!error)
    return fd;
  sys_close(fd);
  SYS(unlinkat, AT_FDCWD, file->path);
  return error;
}

int run_file_open(const struct run_file *file) {
  return sys_open(AT_FDCWD, file->path, O_RDWR | O_NOFOLLOW);
}

int run_file_extend(int fd, uint64_t offset, uint64_t size) {
  static char zeros[PAGE];
  int error = sys_allocate(fd, offset, size);
  if (error != -EOPNOTSUPP)
    return error;
  error = 0;
  for (uint64_t done = 0; done < size && !error; done += PAGE)
    error = sys_write_at(fd, zeros, size - done < PAGE ? size - done : PAGE, offset + done);
  return error;
}

void run_file_warn(const struct run_file *file, const char *what, int error) {
  const char *cause = strerrordesc_np(-error);
  print_warning((const char *[]){what, " stopped: ", file->path[0] ? file->path : file->folder,
                                 ": ", cause ? cause : "Unknown error", NULL});
}
