#include "driver/object_ir.h"

#include "support/checksum.h"
#include "support/messages.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Returns the header's offset in the file, or 0. */
static size_t locate_ir(const object_file *object, object_ir *ir) {
  Elf_Scn *section = find_section(object, INSTR_IR_SECTION, NULL);
  GElf_Shdr place;
  if (!section || !gelf_getshdr(section, &place) || place.sh_size <= sizeof ir->header ||
      place.sh_offset > object->size || place.sh_size > object->size - place.sh_offset)
    return 0;
  memcpy(&ir->header, object->bytes + place.sh_offset, sizeof ir->header);
  ir->bitcode = object->bytes + place.sh_offset + sizeof ir->header;
  ir->size = place.sh_size - sizeof ir->header;
  return place.sh_offset;
}

static uint64_t seal_for(const object_file *object, size_t offset) {
  size_t after = offset + sizeof(uint64_t);
  const uint64_t parts[] = {fb_hash(object->bytes, offset),
                            fb_hash(object->bytes + after, object->size - after)};
  return fb_hash(parts, sizeof parts) | 1;
}

bool read_object_ir(const object_file *object, object_ir *ir) {
  size_t offset = locate_ir(object, ir);
  return offset && (!ir->header.seal || ir->header.seal == seal_for(object, offset));
}

static bool write_seal(void *context, const object_file *object) {
  (void)context;
  object_ir ir;
  size_t offset = locate_ir(object, &ir);
  if (!offset || ir.header.seal)
    return true;
  uint64_t seal = seal_for(object, offset);
  int file = open(object->path, O_WRONLY | O_CLOEXEC);
  if (file < 0)
    return fail_on(object->path);
  bool written = pwrite(file, &seal, sizeof seal, (off_t)offset) == sizeof seal;
  return (close(file) == 0 && written) || fail_on(object->path);
}

bool seal_object(const char *path) {
  return kind_of_file(path) != ELF_FILE || visit_objects(path, write_seal, NULL);
}
