/* Recognises what compilers and linkers make, and looks inside archives. */
#ifndef INSTR_DRIVER_OBJECT_FILES_H
#define INSTR_DRIVER_OBJECT_FILES_H

#include <gelf.h>
#include <stdbool.h>

typedef enum { OTHER_FILE, ELF_FILE, BITCODE_FILE, ARCHIVE_FILE, THIN_ARCHIVE_FILE } file_kind;

/* A file that cannot be read is an OTHER_FILE. */
file_kind kind_of_file(const char *path);

/* Whether the file is ELF or bitcode. */
bool is_compiled_file(const char *path);

/* Whether the file is an executable or a shared library. */
bool is_linked_file(const char *path);

/* An object file, executable or shared library, in ELF or bitcode. */
typedef struct {
  const char *path;   /* Of the file that holds the bytes. */
  const char *member; /* Its name in that archive, or NULL if it is the whole file. */
  Elf *elf;           /* NULL for bitcode. */
  const char *bytes;
  size_t size;
} object_file;

typedef bool object_visitor(void *context, const object_file *object);

/* Calls `visit` for the file, or for each member if it is an archive. Anything that is neither ELF
 * nor bitcode is skipped. Returns false as soon as `visit` does, or after printing an error. */
bool visit_objects(const char *path, object_visitor *visit, void *context);

/* The first section after `previous`, which may be NULL, that has contents and whose name matches
 * the shell pattern. Returns NULL if there is none. */
Elf_Scn *find_section(const object_file *object, const char *pattern, Elf_Scn *previous);

typedef void symbol_visitor(void *context, const GElf_Sym *symbol, const char *name);

/* Calls `visit` for each entry of the symbol tables, the dynamic one included. Bitcode has none.
 * `name` is NULL if it cannot be read. */
void visit_symbols(const object_file *object, symbol_visitor *visit, void *context);

#endif
