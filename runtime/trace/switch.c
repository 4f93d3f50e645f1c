#include "trace/switch.h"

#include "abi/trace_select.h"
#include "core/fork.h"
#include "os/strings.h"
#include "trace/state.h"

#include <instr/trace.h>

void trace_select_functions(const struct instr_site_module *module) {
  const struct instr_site_table *table = module->table;
  uint8_t *selected = module->switches + table->function_count;
  if (!trace.settings.selection[0]) {
    for (uint32_t i = 0; i < table->function_count; i++)
      selected[i] = 1;
    return;
  }
  const char *image = image_path(module);
  for (uint32_t i = 0; i < table->site_count; i++) {
    const struct instr_site *site = &instr_sites(table)[i];
    if (!selected[site->function] && instr_selects(trace.settings.selection, table, site, image)) {
      selected[site->function] = 1;
      trace.selection_is_unmatched = false;
    }
  }
}

/* The array has a second half, which holds the value that each switch has while the trace is on. */
void trace_set_switches(const struct instr_site_module *module) {
  uint32_t count = module->table->function_count;
  bool on = trace.recording;
  for (uint32_t i = 0; i < count; i++)
    module->switches[i] = on ? module->switches[count + i] : 0;
}

static void set_recording(bool on) {
  if (trace.recording == on || (on && trace.failed))
    return;
  trace.recording = on;
  if (!on) {
    trace.generation++;
    for (struct trace_thread *thread = trace.threads; thread; thread = thread->next)
      __atomic_store_n(&thread->shared.limit, 0, __ATOMIC_RELAXED);
  }
  for (const struct instr_site_module *module = trace.modules; module; module = module->next)
    trace_set_switches(module);
}

void trace_give_up(int error) {
  if (trace.failed)
    return;
  set_recording(false);
  trace.failed = true;
  if (trace.header)
    trace.header->run.flags |= INSTR_RUN_CUT;
  if (error != -EOVERFLOW) {
    run_file_warn(&trace.file, "the trace", error);
    return;
  }
  print_warning((const char *[]){"the trace stopped at its size limit: ", trace.file.path,
                                 "; INSTR_TRACE_LIMIT sets it, up to half of the free space",
                                 NULL});
}

static void switch_trace(bool on) {
  if (!this_process) {
    trace.switched_by_program = true;
    trace.recording = on;
    return;
  }
  uint64_t signals = runtime_lock();
  trace.switched_by_program = true;
  set_recording(on);
  process_unlock(signals);
}

EXPORT void instr_trace_start(void) {
  switch_trace(true);
}

EXPORT void instr_trace_stop(void) {
  switch_trace(false);
}
