/* Reads a file that `perf record` wrote, through `perf script`, and sums its samples by address. */
#ifndef INSTR_REPORT_PERF_SAMPLES_H
#define INSTR_REPORT_PERF_SAMPLES_H

#include "analysis/places.h"

typedef struct sampled_address sampled_address;

/* The samples that were taken outside the program, below one of its calls. */
typedef struct {
  const sampled_address *callee; /* The first frame outside. */
  uint64_t weight;
} sampled_call;

struct sampled_address {
  char *text; /* As perf printed it. */
  char *symbol;
  char *image;
  uint64_t address; /* Where it was loaded, or its place in the file; they agree within a page. */
  uint64_t offset;  /* From the symbol. */
  place where;      /* The owner is NULL outside the program, and the line is 0 if not known. */
  place call_site;  /* The same for the instruction before, if this is a return address. */
  uint64_t weight;  /* Of the samples here, less those that a caller in the program has. */
  sampled_call *calls;
  size_t call_count;
};

typedef struct {
  char *event; /* That of the first sample. Those of other events are left out. */
  uint64_t sample_count;
  sampled_address **addresses;
  size_t count;
} perf_samples;

bool is_perf_file(const char *path);

/* Adds the file's samples, each placed in a function but not yet on a line. `scratch` is a folder.
 * On failure, prints why and returns false. */
bool read_perf_file(const char *path, const char *scratch, const call_graph *graph,
                    perf_samples *samples);
void free_perf_samples(perf_samples *samples);

#endif
