#include "driver/applied_scan.h"

#include "driver/object_files.h"
#include "support/messages.h"

#include <errno.h>
#include <fts.h>
#include <gelf.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char section_name[] = ".instr.applied";

/* Reads a space and then a number, and advances *at. On failure it sets *at to NULL, after which
 * further calls fail too. */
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

/* Reads the section's lines. A linker may put NUL bytes between the parts from different
 * objects. */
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

static bool scan_object(void *context, const object_file *object) {
  applied_scan *scan = context;
  Elf *elf = object->elf;
  if (!elf) {
    scan->bitcode_files++;
    return true;
  }
  GElf_Ehdr file_header;
  size_t names = 0;
  if (!gelf_getehdr(elf, &file_header) || elf_getshdrstrndx(elf, &names) != 0 ||
      (file_header.e_shoff && !elf_nextscn(elf, NULL)))
    return fail_because(object->path, "the ELF file is damaged or cut short");
  bool noted = false;
  for (Elf_Scn *section = NULL; (section = find_section(object, section_name, section));) {
    const Elf_Data *data = elf_rawdata(section, NULL);
    if (!data || !read_notes(scan, data))
      return fail_because(object->path, "the section .instr.applied is damaged");
    noted = true;
  }
  scan->noted_files += noted;
  return true;
}

static bool scan_file(applied_scan *scan, const char *path, bool named) {
  file_kind kind = kind_of_file(path);
  if (kind == OTHER_FILE && named && access(path, R_OK) == 0)
    return fail_because(path, "not an object file, archive, executable or library");
  /* The search that found a thin archive finds its members too. */
  return (kind == THIN_ARCHIVE_FILE && !named) || visit_objects(path, scan_object, scan);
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
  FTS *walk = fts_open((char *[]){path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
  if (!walk)
    return fail_on(path);
  bool good = true;
  for (const FTSENT *entry; (entry = fts_read(walk));)
    good &= scan_entry(scan, entry);
  fts_close(walk);
  return good;
}
