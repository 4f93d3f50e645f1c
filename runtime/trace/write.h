/* Appends extents to the trace file, within its size limit. This needs the runtime's lock. */
#ifndef INSTR_RUNTIME_TRACE_WRITE_H
#define INSTR_RUNTIME_TRACE_WRITE_H

#include "trace/state.h"

/* Records in the header that the trace has lasted until now. */
void trace_note_time(void);

/* Runs `job` on the file, which is made if need be. Returns false if the trace has failed. */
bool trace_with_file(int (*job)(int fd, void *subject), void *subject);

/* The jobs for trace_with_file. Their subjects are, in order, an instr_site_module, a trace_thread,
 * and an instr_trace_extent followed by its packed events. */
int trace_add_module(int fd, void *module);
int trace_add_buffer(int fd, void *subject);
int trace_add_chunk(int fd, void *subject);

/* Gives an empty buffer to a thread that is new to the file. */
void trace_name_buffer(struct trace_thread *thread);

#endif
