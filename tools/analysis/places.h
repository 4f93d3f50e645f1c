/* Finds the function that a source line or a symbol belongs to, as another tool names them. */
#ifndef INSTR_ANALYSIS_PLACES_H
#define INSTR_ANALYSIS_PLACES_H

#include "analysis/call_graph.h"
#include <string.h>

/* A line of a function. */
typedef struct {
  const graph_node *owner; /* NULL if nothing was found. */
  const char *file;        /* As the feedback spells it. */
  uint32_t line;
  uint64_t executions; /* In all functions that share the line, as a template's instances do. */
} place;

typedef struct {
  const call_graph *graph;
  place *lines;
  size_t count;
} place_index;

/* Lists the lines of the functions that ran. It leaves out the files that `is_edited` marks by
 * their numbers, as a later build has other lines there. The caller frees `lines`. */
place_index index_places(const call_graph *graph, const bool *is_edited);

/* `file` may be a relative path. `symbol` names the machine code that the line was in, which helps
 * to choose among files of one name and among functions that share the line. */
place find_place(const place_index *index, const char *file, uint32_t line, const char *symbol);

/* Finds the function of which `symbol` is the code or a clone, or returns NULL. `file` may be "".
 */
const graph_node *find_function(const call_graph *graph, const char *symbol, const char *file);

/* Whether `symbol` is the function's linkage name, or that with a suffix such as `.llvm.1`. */
bool is_symbol_of(const graph_node *node, const char *symbol);

/* Whether the file is one of the C++ library's headers. */
static inline bool is_library_header(const char *path) {
  return strstr(path, "/include/c++/") != NULL;
}

#endif
