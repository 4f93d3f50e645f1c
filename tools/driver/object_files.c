#include "driver/object_files.h"

#include "support/file.h"
#include "support/messages.h"

#include <ar.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static file_kind kind_of_bytes(const char *bytes, size_t size) {
  static const char *const magics[] = {[ELF_FILE] = ELFMAG,
                                       [BITCODE_FILE] = "BC\xc0\xde",
                                       [ARCHIVE_FILE] = ARMAG,
                                       [THIN_ARCHIVE_FILE] = "!<thin>\n"};
  for (file_kind kind = ELF_FILE; kind <= THIN_ARCHIVE_FILE; kind++)
    if (size >= strlen(magics[kind]) && memcmp(bytes, magics[kind], strlen(magics[kind])) == 0)
      return kind;
  return OTHER_FILE;
}

static file_kind kind_of_open_file(int file) {
  char start[SARMAG];
  ssize_t size = pread(file, start, sizeof start, 0);
  return size > 0 ? kind_of_bytes(start, (size_t)size) : OTHER_FILE;
}

file_kind kind_of_file(const char *path) {
  int file = -1;
  if (fb_file_open(path, &file))
    return OTHER_FILE;
  file_kind kind = kind_of_open_file(file);
  close(file);
  return kind;
}

bool is_compiled_file(const char *path) {
  file_kind kind = kind_of_file(path);
  return kind == ELF_FILE || kind == BITCODE_FILE;
}

typedef struct {
  const char *path;
  object_visitor *visit;
  void *context;
} visiting;

static bool visit_object(const visiting *state, Elf *elf, const char *member) {
  object_file object = {.path = state->path, .member = member};
  object.bytes = elf_rawfile(elf, &object.size);
  file_kind kind = object.bytes ? kind_of_bytes(object.bytes, object.size) : OTHER_FILE;
  object.elf = kind == ELF_FILE ? elf : NULL;
  return (kind != ELF_FILE && kind != BITCODE_FILE) || state->visit(state->context, &object);
}

static bool visit_archive(const visiting *state, int file, Elf *archive) {
  bool good = true;
  Elf_Cmd next = ELF_C_READ_MMAP;
  for (Elf *member; good && (member = elf_begin(file, next, archive)); elf_end(member)) {
    const Elf_Arhdr *header = elf_getarhdr(member);
    good = visit_object(state, member, header ? header->ar_name : "");
    next = elf_next(member);
  }
  return good;
}

/* A thin archive only names its members, and libelf does not read it. The names are in the member
 * called "//", and each ends in "/\n". */
static bool visit_thin_archive(const visiting *state, Elf *archive) {
  size_t size = 0;
  const char *bytes = elf_rawfile(archive, &size);
  char *names = NULL;
  for (size_t at = SARMAG; bytes && !names && at + sizeof(struct ar_hdr) <= size;) {
    struct ar_hdr header;
    memcpy(&header, bytes + at, sizeof header);
    header.ar_fmag[0] = '\0';
    size_t length = strtoul(header.ar_size, NULL, 10);
    at += sizeof header;
    if (length > size - at)
      return fail_because(state->path, "the archive is damaged or cut short");
    if (memcmp(header.ar_name, "// ", 3) == 0)
      names = xstrndup(bytes + at, length);
    at += length + length % 2;
  }
  char *folder = xstrndup(state->path, (size_t)(lbasename(state->path) - state->path));
  bool good = true;
  for (char *name = names, *end; good && name && (end = strstr(name, "/\n")); name = end + 2) {
    *end = '\0';
    char *member = concat(*name == '/' ? "" : folder, name, NULL);
    good = kind_of_file(member) == THIN_ARCHIVE_FILE ||
           visit_objects(member, state->visit, state->context);
    free(member);
  }
  free(folder);
  free(names);
  return good;
}

static bool visit_open_file(const visiting *state, int file) {
  file_kind kind = kind_of_open_file(file);
  if (kind == OTHER_FILE)
    return true;
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
  if (!elf)
    return fail_because(state->path, elf_errmsg(-1));
  bool good = kind == ARCHIVE_FILE        ? visit_archive(state, file, elf)
              : kind == THIN_ARCHIVE_FILE ? visit_thin_archive(state, elf)
                                          : visit_object(state, elf, NULL);
  elf_end(elf);
  return good;
}

bool visit_objects(const char *path, object_visitor *visit, void *context) {
  int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (file < 0)
    return fail_on(path);
  bool good = visit_open_file(&(visiting){path, visit, context}, file);
  close(file);
  return good;
}

static bool note_if_linked(void *is_linked, const object_file *object) {
  GElf_Ehdr header;
  *(bool *)is_linked = object->elf && gelf_getehdr(object->elf, &header) &&
                       (header.e_type == ET_EXEC || header.e_type == ET_DYN);
  return true;
}

bool is_linked_file(const char *path) {
  bool is_linked = false;
  return kind_of_file(path) == ELF_FILE && visit_objects(path, note_if_linked, &is_linked) &&
         is_linked;
}

Elf_Scn *find_section(const object_file *object, const char *pattern, Elf_Scn *previous) {
  size_t names = 0;
  if (!object->elf || elf_getshdrstrndx(object->elf, &names) != 0)
    return NULL;
  for (Elf_Scn *section = previous; (section = elf_nextscn(object->elf, section));) {
    GElf_Shdr header;
    const char *name =
        gelf_getshdr(section, &header) ? elf_strptr(object->elf, names, header.sh_name) : NULL;
    if (name && header.sh_type != SHT_NOBITS && fnmatch(pattern, name, 0) == 0)
      return section;
  }
  return NULL;
}

void visit_symbols(const object_file *object, symbol_visitor *visit, void *context) {
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; object->elf && (section = elf_nextscn(object->elf, section));) {
    if (!gelf_getshdr(section, &header) ||
        (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
      continue;
    Elf_Data *symbols = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++)
      visit(context, &symbol, elf_strptr(object->elf, header.sh_link, symbol.st_name));
  }
}
