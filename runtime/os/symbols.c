#include "os/symbols.h"

#include "os/sys.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <sys/auxv.h>

typedef ElfW(Ehdr) elf_header;
typedef ElfW(Phdr) elf_segment;
typedef ElfW(Shdr) elf_section;
typedef ElfW(Dyn) elf_dynamic;
typedef ElfW(Sym) elf_symbol;
typedef ElfW(Rela) elf_relocation;

static const char own_executable[] = "/proc/self/exe";

/* ---- Loaded objects ---- */

/* For a static executable, or one with gaps between its segments, _dl_find_object gives only the
 * segment that holds the address. This widens the range to all segments. */
static void span_executable(struct loaded_object *object) {
  const elf_segment *segments = pointer_to(getauxval(AT_PHDR));
  for (size_t i = 0, count = getauxval(AT_PHNUM); i < count; i++) {
    uintptr_t begin = object->load_bias + segments[i].p_vaddr;
    if (segments[i].p_type != PT_LOAD)
      continue;
    if (begin < object->begin)
      object->begin = begin;
    if (begin + segments[i].p_memsz > object->end)
      object->end = begin + segments[i].p_memsz;
  }
}

bool object_find(const void *address, struct loaded_object *object) {
  struct dl_find_object found;
  *object = (struct loaded_object){.path = ""};
  if (_dl_find_object((void *)address, &found) != 0)
    return false;
  object->map = found.dlfo_link_map;
  object->path = found.dlfo_link_map->l_name;
  object->dynamic = found.dlfo_link_map->l_ld;
  object->load_bias = found.dlfo_link_map->l_addr;
  object->begin = (uintptr_t)found.dlfo_map_start;
  object->end = (uintptr_t)found.dlfo_map_end;
  if (!object->path[0])
    span_executable(object);
  return true;
}

const char *object_name(const struct loaded_object *object, char *buffer, size_t size) {
  if (object->path[0])
    return path_basename(object->path);
  /* /proc comes first, since the name that the program was started by may be that of a link or a
   * script. */
  long length = SYS(readlinkat, AT_FDCWD, own_executable, buffer, size - 1);
  if (length <= 0)
    return path_basename(pointer_to(getauxval(AT_EXECFN)));
  buffer[length] = '\0';
  return path_basename(buffer);
}

/* ---- Their files, which may have been replaced or damaged since they were loaded ---- */

struct elf {
  const struct loaded_object *object;
  const char *bytes;
  size_t size;
  const elf_section *sections;
  size_t section_count;
};

static bool elf_holds(const struct elf *elf, uint64_t offset, uint64_t size) {
  return offset <= elf->size && size <= elf->size - offset;
}

/* The entries of a section, or none if it is not within the file. */
static const void *elf_entries(const struct elf *elf, const elf_section *section, size_t entry_size,
                               size_t *count) {
  bool sound = elf_holds(elf, section->sh_offset, section->sh_size) &&
               (entry_size == 1 || section->sh_offset % sizeof(uintptr_t) == 0);
  *count = sound ? section->sh_size / entry_size : 0;
  return elf->bytes + (sound ? section->sh_offset : 0);
}

struct symbol_table {
  const elf_symbol *symbols;
  size_t count;
  const char *strings;
  size_t strings_size;
};

static const char *table_string(const struct symbol_table *table, size_t offset) {
  bool sound = offset < table->strings_size && table->strings[table->strings_size - 1] == '\0';
  return sound ? table->strings + offset : "";
}

/* A file that has been replaced would give wrong names, so its ELF header and notes, which include
 * the build id, must match those in memory. */
static bool is_loaded_file(const struct elf *elf) {
  const elf_header *header = (const elf_header *)elf->bytes;
  const void *loaded = pointer_to(elf->object->begin);
  if (!sys_readable(loaded, sizeof *header) || !bytes_equal(loaded, header, sizeof *header))
    return false;
  uint64_t segments_size = (uint64_t)header->e_phnum * sizeof(elf_segment);
  if (!elf_holds(elf, header->e_phoff, segments_size) || header->e_phoff % sizeof(uintptr_t))
    return false;
  const elf_segment *segment = (const elf_segment *)(elf->bytes + header->e_phoff);
  for (size_t i = 0; i < header->e_phnum; i++, segment++) {
    const void *note = pointer_to(elf->object->load_bias + segment->p_vaddr);
    if (segment->p_type == PT_NOTE && elf_holds(elf, segment->p_offset, segment->p_filesz) &&
        sys_readable(note, segment->p_filesz) &&
        !bytes_equal(note, elf->bytes + segment->p_offset, segment->p_filesz))
      return false;
  }
  return true;
}

static bool elf_map(struct elf *elf, const char *path) {
  int fd = sys_open(AT_FDCWD, path, O_RDONLY | O_NONBLOCK);
  if (fd < 0)
    return false;
  struct stat status;
  void *bytes = NULL;
  if (sys_stat(fd, "", &status) == 0 && status.st_size >= (off_t)sizeof(elf_header) &&
      sys_map_file(fd, 0, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, &bytes) == 0)
    elf->size = (size_t)status.st_size;
  sys_close(fd);
  elf->bytes = bytes;
  return bytes != NULL;
}

static bool elf_find_sections(struct elf *elf) {
  const elf_header *header = (const elf_header *)elf->bytes;
  if (header->e_shoff % sizeof(uintptr_t) ||
      !elf_holds(elf, header->e_shoff, (uint64_t)header->e_shnum * sizeof(elf_section)))
    return false;
  elf->sections = (const elf_section *)(elf->bytes + header->e_shoff);
  elf->section_count = header->e_shnum;
  return true;
}

/* ---- Indirect functions ---- */

/* glibc's ifunc resolvers are safe to run again. Others may be instrumented, and would then count
 * twice or call back into the runtime. */
static bool is_glibc(const struct loaded_object *object) {
  const char *name = path_basename(object->path);
  return string_equal(name, LIBC_SO) || string_equal(name, LIBM_SO);
}

/* Searches the relocations for the resolver that chose `function`, or for which `function` is a PLT
 * stub. Returns 0 if there is none. */
static uintptr_t find_resolver(const struct elf *elf, uintptr_t function) {
  const char *code = pointer_to(function);
  uintptr_t stub = sys_readable(code, ARCH_LONGEST_STUB) ? arch_slot_of_stub(code) : 0;
  for (size_t s = 0; s < elf->section_count; s++) {
    if (elf->sections[s].sh_type != SHT_RELA)
      continue;
    size_t count = 0;
    const elf_relocation *entry = elf_entries(elf, &elf->sections[s], sizeof *entry, &count);
    for (; count; count--, entry++) {
      const uintptr_t *slot = pointer_to(elf->object->load_bias + entry->r_offset);
      if (arch_names_resolver(entry->r_info) && sys_readable(slot, sizeof *slot) &&
          ((uintptr_t)slot == stub || *slot == function))
        return elf->object->load_bias + (uintptr_t)entry->r_addend;
    }
  }
  return 0;
}

/* ---- Symbols ---- */

struct search {
  uintptr_t function;
  uintptr_t load_bias;
  uintptr_t resolver;
  bool may_resolve;
  const char *name; /* The best so far, or NULL. */
  const char *file;
  size_t cost;
};

static bool names_function(const struct search *search, const elf_symbol *symbol,
                           uintptr_t address) {
  /* An undefined symbol has a value if a stub of the executable stands for the function. */
  if (ELF32_ST_TYPE(symbol->st_info) != STT_GNU_IFUNC || symbol->st_shndx == SHN_UNDEF)
    return address == search->function && ELF32_ST_TYPE(symbol->st_info) != STT_TLS;
  if (!search->may_resolve)
    return address == search->resolver;
  return arch_call_resolver(address) == search->function;
}

static size_t length_without_version(const char *name) {
  size_t length = 0;
  while (name[length] && name[length] != '@')
    length++;
  return length;
}

/* Ranks the names of one function. The program most likely used the plainest: puts rather than
 * _IO_puts, strchr rather than the weak index, and free rather than cfree. */
static size_t alias_cost(const char *name, unsigned binding) {
  enum { LONG_NAME = 4096 };
  size_t underscores = 0;
  while (name[underscores] == '_')
    underscores++;
  size_t obscurity = binding == STB_LOCAL ? 2 : binding == STB_WEAK;
  return (underscores * 3 + obscurity) * LONG_NAME + length_without_version(name);
}

static void search_table(struct search *search, const struct symbol_table *table) {
  size_t file = 0;
  for (size_t i = 0; i < table->count; i++) {
    const elf_symbol *symbol = &table->symbols[i];
    if (ELF32_ST_TYPE(symbol->st_info) == STT_FILE)
      file = symbol->st_name;
    if (!symbol->st_value || !names_function(search, symbol, search->load_bias + symbol->st_value))
      continue;
    const char *name = table_string(table, symbol->st_name);
    unsigned binding = ELF32_ST_BIND(symbol->st_info);
    /* On AArch64, a symbol such as $x only marks the start of code. */
    bool is_mark = name[0] == '$' && ELF32_ST_TYPE(symbol->st_info) == STT_NOTYPE;
    if (!name[0] || is_mark || (search->name && alias_cost(name, binding) >= search->cost))
      continue;
    /* Linking also makes hidden symbols local, but they do not belong to one source file. */
    bool internal = binding == STB_LOCAL && ELF32_ST_VISIBILITY(symbol->st_other) == STV_DEFAULT;
    search->name = name;
    search->file = internal ? table_string(table, file) : "";
    search->cost = alias_cost(name, binding);
  }
}

static void search_file(struct search *search, const struct elf *elf) {
  if (!search->may_resolve)
    search->resolver = find_resolver(elf, search->function);
  for (size_t i = 0; i < elf->section_count; i++) {
    const elf_section *section = &elf->sections[i];
    if ((section->sh_type != SHT_SYMTAB && section->sh_type != SHT_DYNSYM) ||
        section->sh_link >= elf->section_count)
      continue;
    struct symbol_table table;
    table.symbols = elf_entries(elf, section, sizeof(elf_symbol), &table.count);
    table.strings = elf_entries(elf, &elf->sections[section->sh_link], 1, &table.strings_size);
    search_table(search, &table);
  }
}

/* ---- Exported symbols, which are in memory and so serve when the file is out of reach ---- */

struct gnu_hash_table {
  uint32_t bucket_count;
  uint32_t first_hashed;
  uint32_t filter_words;
  uint32_t filter_shift;
  uintptr_t filter[]; /* The buckets follow, and then the chains. */
};

struct exports {
  struct symbol_table table; /* Its count is 0 if only the GNU hash table tells. */
  const struct gnu_hash_table *hashes;
  const ElfW(Versym) * versions;
};

static struct exports exports_of(const struct loaded_object *object) {
  struct exports exports = {{NULL, 0, NULL, 0}, NULL, NULL};
  for (const elf_dynamic *entry = object->dynamic; entry && entry->d_tag != DT_NULL; entry++) {
    /* The loader relocates the entries, unless they are read-only. */
    const void *address = pointer_to(entry->d_un.d_ptr);
    if (!object_holds(object, address))
      address = pointer_to(object->load_bias + entry->d_un.d_ptr);
    if (entry->d_tag == DT_SYMTAB)
      exports.table.symbols = address;
    else if (entry->d_tag == DT_STRTAB)
      exports.table.strings = address;
    else if (entry->d_tag == DT_STRSZ)
      exports.table.strings_size = entry->d_un.d_val;
    else if (entry->d_tag == DT_HASH)
      exports.table.count = ((const uint32_t *)address)[1];
    else if (entry->d_tag == DT_GNU_HASH)
      exports.hashes = address;
    else if (entry->d_tag == DT_VERSYM)
      exports.versions = address;
  }
  return exports;
}

static const uint32_t *buckets_of(const struct gnu_hash_table *hashes) {
  return (const uint32_t *)(hashes->filter + hashes->filter_words);
}

/* Returns the index after the last symbol of the chain that starts at `first`. */
static size_t end_of_chain(const struct gnu_hash_table *hashes, uint32_t first) {
  if (first < hashes->first_hashed)
    return first;
  const uint32_t *chains = buckets_of(hashes) + hashes->bucket_count;
  while (!(chains[first - hashes->first_hashed] & 1))
    first++;
  return (size_t)first + 1;
}

/* A GNU hash table does not state the number of symbols. The last symbol ends the last chain. */
static size_t count_hashed_symbols(const struct gnu_hash_table *hashes) {
  uint32_t last = 0;
  for (uint32_t i = 0; i < hashes->bucket_count; i++)
    last = buckets_of(hashes)[i] > last ? buckets_of(hashes)[i] : last;
  return last ? end_of_chain(hashes, last) : hashes->first_hashed;
}

static void search_exports(struct search *search, const struct loaded_object *object) {
  struct exports exports = exports_of(object);
  if (exports.hashes)
    exports.table.count = count_hashed_symbols(exports.hashes);
  if (exports.table.symbols && exports.table.strings)
    search_table(search, &exports.table);
}

static uintptr_t find_export(const struct loaded_object *object, const char *name) {
  enum { OLD_VERSION = 0x8000 };
  struct exports exports = exports_of(object);
  size_t i = 0;
  if (exports.hashes) {
    uint32_t hash = 5381;
    for (const char *letter = name; *letter; letter++)
      hash = hash * 33 + (unsigned char)*letter;
    i = buckets_of(exports.hashes)[hash % exports.hashes->bucket_count];
    exports.table.count = end_of_chain(exports.hashes, (uint32_t)i);
  }
  for (; i < exports.table.count; i++) {
    const elf_symbol *symbol = &exports.table.symbols[i];
    if (ELF32_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
        !(exports.versions && exports.versions[i] & OLD_VERSION) &&
        string_equal(table_string(&exports.table, symbol->st_name), name))
      return object->load_bias + symbol->st_value;
  }
  return 0;
}

uintptr_t objects_find_function(const struct link_map *first, const char *name) {
  uintptr_t function = 0;
  struct loaded_object object;
  for (const struct link_map *map = first; map && !function; map = map->l_next)
    if (object_find(map->l_ld, &object))
      function = find_export(&object, name);
  return function;
}

/* ---- Labels ---- */

static bool write_symbol(const struct search *search, struct text *label) {
  if (!search->name)
    return false;
  text_add_bytes(label, search->name, length_without_version(search->name));
  text_add_bytes(label, "", 1);
  text_add(label, search->file);
  return !label->cut;
}

void object_label(const struct loaded_object *object, const void *function, struct text *label) {
  struct elf elf = {.object = object};
  struct search search = {.function = (uintptr_t)function,
                          .load_bias = object->load_bias,
                          .may_resolve = is_glibc(object)};
  if (elf_map(&elf, object->path[0] ? object->path : own_executable) && is_loaded_file(&elf) &&
      elf_find_sections(&elf))
    search_file(&search, &elf);
  else
    search_exports(&search, object);
  bool found = write_symbol(&search, label);
  sys_unmap(elf.bytes, elf.size);
  if (found)
    return;
  /* The second half of the label's buffer holds the path, for which the stack may be too small. */
  size_t half = label->capacity / 2;
  *label = text_start(label->bytes, half);
  text_add(label, object_name(object, label->bytes + half, half));
  text_add(label, "+0x");
  text_add_number(label, (uintptr_t)function - object->load_bias, 16);
  text_add_bytes(label, "", 1);
}
