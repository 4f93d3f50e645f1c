/* Reads and seals the IR in an object file; see abi/embedded_ir.h. */
#ifndef INSTR_DRIVER_OBJECT_IR_H
#define INSTR_DRIVER_OBJECT_IR_H

#include "abi/embedded_ir.h"
#include "driver/object_files.h"

typedef struct {
  struct instr_ir_header header;
  const char *bitcode;
  size_t size;
} object_ir;

/* Returns false if the object has no IR, or was changed after it was sealed. */
bool read_object_ir(const object_file *object, object_ir *ir);

/* Does nothing to a file without IR, or one that has a seal. On failure, prints why and returns
 * false. */
bool seal_object(const char *path);

#endif
