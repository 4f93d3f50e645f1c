/* The one function of lib/instr/remarks.so, which parses a remark file with LLVM's reader. */
#ifndef INSTR_REMARKS_READER_H
#define INSTR_REMARKS_READER_H

#include <stddef.h>
#include <stdint.h>

/* It has no final NUL, and is empty if absent. */
typedef struct {
  const char *bytes;
  int size;
} remark_text;

typedef struct {
  remark_text file; /* Often a relative path. */
  uint32_t line;
  uint32_t column;
} remark_place;

/* A piece of a remark's message. `key` says what it is, such as "Callee". */
typedef struct {
  remark_text key;
  remark_text value;
  remark_place place;
} remark_argument;

typedef enum { REMARK_PASSED, REMARK_MISSED, REMARK_ANALYSIS } remark_kind;

enum { MOST_REMARK_ARGUMENTS = 32 };

typedef struct {
  remark_kind kind;
  remark_text pass;
  remark_text name;
  remark_text function; /* The symbol that held the code, after any inlining. */
  remark_place place;
  uint64_t hotness; /* How often LLVM took this copy of the code to run, or 0. */
  remark_argument arguments[MOST_REMARK_ARGUMENTS];
  size_t argument_count;
} remark;

typedef struct {
  void (*take)(void *context, const remark *item);
  void (*fail)(void *context, const char *message);
  void *context;
} remark_visitor;

/* `yaml` must have a NUL after its `size` bytes, which may be changed. */
typedef void remark_parser(char *yaml, size_t size, const remark_visitor *visitor);
remark_parser instr_parse_remarks;

#endif
