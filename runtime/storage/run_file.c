#include "storage/run_file.h"

#include "os/atomic_file.h"
#include "os/symbols.h"
#include "storage/profile_file.h"

/* Names can clash, since the first process of every container has the same id. Later attempts add a
 * number, and the last ones a random number. */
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
  if (!file->folder[0])
    process_choose_folder(profile_file_folder(module->folder), file->folder);
}

static bool choose_name(struct run_file *file, const char *suffix, unsigned attempt) {
  const char *program = skip_dots(path_basename(image_path(NULL)));
  size_t length = string_length(program);
  struct text path = text_start(file->path, sizeof file->path);
  text_add(&path, file->folder);
  text_add(&path, path.size && file->path[path.size - 1] == '/' ? "" : "/");
  text_add_bytes(&path, program, length < STEM_SIZE ? length : STEM_SIZE);
  text_add(&path, "-");
  text_add_number(&path, file->process, 10);
  if (attempt) {
    text_add(&path, "-");
    text_add_number(&path, attempt < NUMBERED_ATTEMPTS ? attempt : process_random(), 10);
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
  struct timespec now = sys_time(CLOCK_REALTIME);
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

/* A seccomp filter may keep the process from asking for its id. */
bool run_file_is_own(const struct run_file *file) {
  long pid = SYS(getpid);
  return pid < 0 ? !process_has_forked() : (uint32_t)pid == file->process;
}

void run_file_warn(const struct run_file *file, const char *what, int error) {
  print_warning((const char *[]){what, " stopped: ", file->path[0] ? file->path : file->folder,
                                 ": ", describe_error(error), NULL});
}
