/* Starts the process's trace, and follows it as modules come and go and as it forks. */
#include "core/fork.h"
#include "core/sigbus.h"
#include "core/start.h"
#include "os/strings.h"
#include "trace/switch.h"
#include "trace/write.h"

#include <pthread.h>

/* The child gets a file of its own when it first has an event. Its buffers' addresses stay mapped,
 * since a signal handler may have forked between the reservation of a slot and its use. */
static void leave_parent_trace(void) {
  uint64_t signals = runtime_lock();
  for (struct trace_thread *thread = trace.threads; thread; thread = thread->next) {
    size_t lead = (uintptr_t)thread->buffer % PAGE;
    if (thread->buffer)
      sys_map_zeros((char *)thread->buffer - lead,
                    lead + sizeof *thread->buffer + buffer_size(thread));
    thread->buffer = NULL;
    sampler_replace_ring(thread->ring);
    thread->ring = NULL;
    thread->sampled_id = 0;
    thread->paused = true;
    thread->queued = thread->queued_before = 0;
    thread->shared.limit = 0;
    thread->id = thread->pointer == arch_thread_pointer() ? (uint32_t)SYS(gettid) : 0;
    bytes_clear(&thread->packer, sizeof thread->packer);
  }
  sys_unmap(trace.header, INSTR_TRACE_HEADER_SIZE);
  trace.header = NULL;
  trace.file.process = (uint32_t)SYS(getpid);
  trace.selection_is_unmatched = false; /* That is for the parent to say. */
  process_unlock(signals);
}

static void start(const struct instr_site_module *module) {
  trace.started = true;
  trace_settings_read(&trace.settings);
  trace.selection_is_unmatched = trace.settings.selection[0] != '\0';
  packing_start();
  run_file_choose_folder(&trace.file, module);
  trace.site_count = INSTR_FIRST_SITE;
  if (!trace.switched_by_program)
    trace.recording = !trace.settings.starts_off;
  trace_with_file(NULL, NULL);
}

EXPORT void __instr_trace_register(struct instr_site_module *module) {
  int saved_errno = errno;
  runtime_start();
  /* A trace cannot do without blocking signals. */
  sigbus_allow_masks();
  uint64_t signals = runtime_lock();
  bool first = !trace.started;
  if (first)
    start(module);
  module->first_site = trace.site_count;
  trace.site_count += module->table->site_count;
  if (trace.header && trace_with_file(trace_add_module, module))
    trace.header->run.flags &= (uint16_t)~INSTR_RUN_ENDED;
  if (trace.settings.samples)
    sampler_add_image(module);
  module->next = trace.modules;
  trace.modules = module;
  trace_select_functions(module);
  trace_set_switches(module);
  process_unlock(signals);
  if (first && pthread_atfork(NULL, NULL, leave_parent_trace) != 0)
    print_warning((const char *[]){"out of memory; forked children will disturb the trace", NULL});
  errno = saved_errno;
}

/* Runs at dlclose and at exit. After the latter, the module's code goes on being traced. */
EXPORT void __instr_trace_unregister(struct instr_site_module *module) {
  uint64_t signals = runtime_lock();
  struct instr_site_module **link = &trace.modules;
  while (*link && *link != module)
    link = &(*link)->next;
  if (*link)
    *link = module->next;
  if (!trace.modules && trace.header && run_file_is_own(&trace.file)) {
    trace_note_time();
    trace.header->run.flags |= INSTR_RUN_ENDED;
    if (trace.selection_is_unmatched)
      print_warning((const char *[]){"INSTR_TRACE_ONLY matches none of the traced code that was "
                                     "loaded, so the trace is empty",
                                     NULL});
    trace.selection_is_unmatched = false;
  }
  process_unlock(signals);
}
