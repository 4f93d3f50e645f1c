#include "core/runtime_copies.h"

#include "core/image.h"
#include "os/strings.h"

#include <link.h>

/* Each copy's note points to its beacon. The beacon is all zeros until the copy has started, so it
 * can be read before the copy has been relocated. */
struct beacon {
  _Atomic uint32_t version;
  const struct runtime_copy *copy;
};

__attribute__((used)) struct beacon copy_beacon;

struct beacon_note {
  ElfW(Nhdr) header;
  char name[8];
  int32_t distance; /* From this field to the beacon. */
};

__asm__(".pushsection .note.instr, \"a\", @note\n"
        ".balign 4\n"
        ".long 6, 4, 1\n"
        ".asciz \"instr\"\n"
        ".balign 4\n"
        ".long copy_beacon - .\n"
        ".popsection");

/* Never 0, which is the version of a copy that has not started. */
static uint32_t own_version(void) {
  return (uint32_t)runtime_version() | 1;
}

static const struct runtime_copy *copy_of(const struct beacon_note *note) {
  if (note->header.n_namesz != sizeof "instr" || note->header.n_descsz != sizeof note->distance ||
      !bytes_equal(note->name, "instr", sizeof "instr"))
    return NULL;
  const struct beacon *beacon =
      pointer_to((uintptr_t)&note->distance + (uintptr_t)(intptr_t)note->distance);
  return beacon->version == own_version() ? beacon->copy : NULL;
}

static size_t pad(size_t size, size_t alignment) {
  return (size + alignment - 1) & ~(alignment - 1);
}

static int search_object(struct dl_phdr_info *object, size_t size, void *result) {
  const struct runtime_copy **found = (const struct runtime_copy **)result;
  (void)size;
  for (size_t i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    size_t end = segment->p_type == PT_NOTE ? segment->p_memsz : 0;
    for (size_t at = 0; at + sizeof(struct beacon_note) <= end;) {
      const struct beacon_note *note = pointer_to(object->dlpi_addr + segment->p_vaddr + at);
      *found = copy_of(note);
      if (*found)
        return 1;
      at += pad(sizeof note->header + note->header.n_namesz, alignment) +
            pad(note->header.n_descsz, alignment);
    }
  }
  return 0;
}

const struct runtime_copy *copies_find(void) {
  const struct runtime_copy *found = NULL;
  dl_iterate_phdr(search_object, (void *)&found);
  return found;
}

void copies_publish(const struct runtime_copy *copy) {
  copy_beacon.copy = copy;
  copy_beacon.version = own_version();
}
