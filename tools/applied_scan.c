#include "applied_scan.h"

#include "cc_toolchain.h"
#include "command.h"
#include "file.h"

#include <ar.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <gelf.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char section_name[] = ".instr.applied";

typedef enum { OTHER_FILE, ELF_FILE, BITCODE_FILE, ARCHIVE_FILE, THIN_ARCHIVE_FILE } file_kind;

static bool scan_file(applied_scan *scan, const char *path, bool named);

static bool refuse(const char *path, const char *cause) {
  char *message = concat(path, ": ", cause, NULL);
  fail(message);
  free(message);
  return false;
}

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

static file_kind kind_of_file(int file) {
  char start[SARMAG];
  ssize_t size = pread(file, start, sizeof start, 0);
  return size > 0 ? kind_of_bytes(start, (size_t)size) : OTHER_FILE;
}

bool is_compiled_file(const char *path) {
  int file = -1;
  if (fb_file_open(path, &file))
    return false;
  file_kind kind = kind_of_file(file);
  close(file);
  return kind == ELF_FILE || kind == BITCODE_FILE;
}

/* Reads a space and a number, or else sets *at to NULL. */
static uint64_t take_number(char **at, int base) {
  char *start = *at;
  if (!start || *start != ' ') {
    *at = NULL;
    return 0;
  }
  uint64_t number = strtoull(start, at, base);
  if (*at == start)
    *at = NULL;
  return number;
}

static bool parse_note(char *line, applied_note *note) {
  note->state = *line == 'E' ? EXACT : *line == 'M' ? MATCHED : *line == 'L' ? NO_MATCH : NOT_FOUND;
  char *at = line + 1;
  note->key = take_number(&at, 16);
  note->checksum = take_number(&at, 16);
  note->unit = take_number(&at, 16);
  uint64_t permille = take_number(&at, 10);
  note->permille = note->state == EXACT ? ALL_KEPT : note->state == MATCHED ? permille : 0;
  return note->state != NOT_FOUND && at && !*at && permille <= ALL_KEPT;
}

/* A linker may pad between the parts that it joins. */
static bool read_notes(applied_scan *scan, const Elf_Data *data) {
  if (!data->d_size)
    return true;
  char *text = xmemdup(data->d_buf, data->d_size, data->d_size + 1);
  bool good = true;
  for (size_t at = 0, length = 0; good && at < data->d_size; at += length + 1) {
    length = strcspn(text + at, "\n");
    text[at + length] = '\0';
    applied_note note;
    if (length && (good = parse_note(text + at, &note)))
      scan->take(scan->context, &note);
  }
  free(text);
  return good;
}

static bool scan_elf(applied_scan *scan, Elf *elf, const char *path) {
  GElf_Ehdr file_header;
  size_t names = 0;
  if (!gelf_getehdr(elf, &file_header) || elf_getshdrstrndx(elf, &names) != 0 ||
      (file_header.e_shoff && !elf_nextscn(elf, NULL)))
    return refuse(path, "the ELF file is damaged or cut short");
  bool noted = false;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    const char *name = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : "";
    if (!name || strcmp(name, section_name) != 0 || header.sh_type == SHT_NOBITS)
      continue;
    const Elf_Data *data = elf_rawdata(section, NULL);
    if (header.sh_size && (!data || !read_notes(scan, data)))
      return refuse(path, "the section .instr.applied is damaged");
    noted = true;
  }
  scan->noted_files += noted;
  return true;
}

static bool scan_archive(applied_scan *scan, int file, Elf *archive, const char *path) {
  bool good = true;
  Elf_Cmd next = ELF_C_READ_MMAP;
  for (Elf *member; good && (member = elf_begin(file, next, archive)); elf_end(member)) {
    size_t size = 0;
    const char *bytes = elf_rawfile(member, &size);
    file_kind kind = bytes ? kind_of_bytes(bytes, size) : OTHER_FILE;
    scan->bitcode_files += kind == BITCODE_FILE;
    good = kind != ELF_FILE || scan_elf(scan, member, path);
    next = elf_next(member);
  }
  return good;
}

/* libelf does not read these. Their member "//" lists the files, each ended by "/\n". */
static bool scan_thin_archive(applied_scan *scan, Elf *archive, const char *path) {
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
      return refuse(path, "the archive is damaged or cut short");
    if (memcmp(header.ar_name, "// ", 3) == 0)
      names = xstrndup(bytes + at, length);
    at += length + length % 2;
  }
  char *folder = xstrndup(path, (size_t)(lbasename(path) - path));
  bool good = true;
  for (char *name = names, *end; good && name && (end = strstr(name, "/\n")); name = end + 2) {
    *end = '\0';
    char *member = concat(*name == '/' ? "" : folder, name, NULL);
    good = scan_file(scan, member, false);
    free(member);
  }
  free(folder);
  free(names);
  return good;
}

static bool scan_open_file(applied_scan *scan, int file, const char *path, bool named) {
  file_kind kind = kind_of_file(file);
  scan->bitcode_files += kind == BITCODE_FILE;
  if (kind == OTHER_FILE && named)
    return refuse(path, "not an object file, archive, executable or library");
  /* A thin archive that was come upon has its members nearby, to be come upon too. */
  if (kind == OTHER_FILE || kind == BITCODE_FILE || (kind == THIN_ARCHIVE_FILE && !named))
    return true;
  Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
  if (!elf)
    return refuse(path, elf_errmsg(-1));
  bool good = kind == ELF_FILE       ? scan_elf(scan, elf, path)
              : kind == ARCHIVE_FILE ? scan_archive(scan, file, elf, path)
                                     : scan_thin_archive(scan, elf, path);
  elf_end(elf);
  return good;
}

static bool scan_file(applied_scan *scan, const char *path, bool named) {
  int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (file < 0)
    return fail_on(path);
  bool good = scan_open_file(scan, file, path, named);
  close(file);
  return good;
}

static bool scan_entry(applied_scan *scan, const FTSENT *entry) {
  bool named = entry->fts_level == FTS_ROOTLEVEL;
  if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS) {
    errno = entry->fts_errno;
    return fail_on(entry->fts_path);
  }
  if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP)
    return true;
  return (entry->fts_info != FTS_F && !named) || scan_file(scan, entry->fts_path, named);
}

bool scan_build(applied_scan *scan, char *path) {
  elf_version(EV_CURRENT);
  FTS *walk = fts_open((char *[]){path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
  if (!walk)
    return fail_on(path);
  bool good = true;
  for (const FTSENT *entry; (entry = fts_read(walk));)
    good &= scan_entry(scan, entry);
  fts_close(walk);
  return good;
}
