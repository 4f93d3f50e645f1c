#include "driver/cc_lto.h"

#include "driver/cc_remarks.h"
#include "driver/object_ir.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char retry_file[] = "/retry";

/* A pipe cannot be read a second time. */
static bool can_compile_again(const compiler_arguments *line) {
  struct stat status;
  for (size_t i = 0; i < line->source_count; i++)
    if (stat(line->sources[i], &status) != 0 || !S_ISREG(status.st_mode))
      return false;
  return true;
}

bool is_allocator_name(const char *name) {
  return is_among(name, "auto system mimalloc");
}

lto_plan plan_lto(const compiler_arguments *line, link_options options) {
  if (!line->uses_feedback || line->is_not_linux)
    return (lto_plan){0};
  bool has_own_lto = line->lto && strcmp(line->lto, "-fno-lto") != 0;
  options.no_lto |= line->is_training || (line->lto && !has_own_lto);
  lto_plan plan = {.options = options};
  if (line->has_own_linker) {
    plan.loads_plugin = line->links && has_own_lto;
    return plan;
  }
  plan.has_link_step = line->links && (has_own_lto || !line->is_training);
  if (!options.no_lto && !has_own_lto && line->source_count && (line->links || line->makes_objects))
    plan.objects = CODE_AND_IR;
  if (plan.objects && line->links && can_compile_again(line) &&
      (plan.scratch = make_scratch_folder()))
    plan.objects = IR_ONLY;
  return plan;
}

void add_for_linker(word_list *list, const char *option, const char *value, const char *more) {
  char *word = concat(option, value, more, NULL);
  ADD_WORDS(list, "-Xlinker", word);
  free(word);
}

static void add_link_step(word_list *list, const lto_plan *plan, const toolchain *tools,
                          const compiler_arguments *line) {
  char *step = concat(tools->prefix, "/lib/instr-ld", NULL);
  add_joined(list, "--ld-path=", step);
  free(step);
  add_for_linker(list, "--instr-clang=", tools->clang, "");
  if (line->target)
    add_for_linker(list, "--instr-target=", line->target, "");
  if (line->linker && *line->linker && strcmp(line->linker, "ld") != 0)
    add_for_linker(list, "--instr-linker=", line->linker, "");
  if (plan->objects == IR_ONLY)
    add_for_linker(list, "--instr-retry=", plan->scratch, retry_file);
  for (char **word = line->words + 1; *word; word++)
    if (feedback_named_by(*word))
      add_for_linker(list, "--instr-use=", feedback_named_by(*word), "");
  if (plan->log)
    add_for_linker(list, "--instr-log=", plan->log, "");
  if (plan->options.no_lto)
    add_for_linker(list, "--instr-no-lto", "", "");
  if (plan->options.no_huge_pages)
    add_for_linker(list, "--instr-no-huge-pages", "", "");
  if (line->is_training || plan->options.allocator)
    add_for_linker(
        list, "--instr-allocator=", line->is_training ? "system" : plan->options.allocator, "");
  char *remark_file = link_remark_file(line);
  if (remark_file)
    add_for_linker(list, "--instr-remark-file=", remark_file, "");
  free(remark_file);
  if (line->wants_remarks)
    add_for_linker(list, "--instr-remarks", "", "");
}

void add_lto_options(word_list *list, const lto_plan *plan, const toolchain *tools,
                     const compiler_arguments *line) {
  if (plan->objects)
    add_joined(list, "-fplugin-arg-instr-emit=", plan->objects == IR_ONLY ? "ir" : "code+ir");
  /* The first run has shown the warnings. */
  if (plan->is_retry)
    add_word(list, "-w");
  if (plan->has_link_step)
    add_link_step(list, plan, tools, line);
  if (plan->loads_plugin) {
    add_for_linker(list, "-plugin", "", "");
    add_for_linker(list, "", tools->prefix, "/lib/instr-link.so");
    add_for_linker(list, "-plugin-opt=-load=", tools->prefix, "/lib/instr-link.so");
  }
}

static bool seal_outputs(const compiler_arguments *line) {
  path_list outputs = outputs_of(line);
  bool sealed = true;
  for (size_t i = 0; i < outputs.count; i++)
    sealed &= seal_object(outputs.paths[i]);
  free_paths(&outputs);
  return sealed;
}

bool finish_lto(lto_plan *plan, const compiler_arguments *line, int *status) {
  /* With several sources, some objects are made even if the command fails. */
  if (plan->objects == CODE_AND_IR && line->makes_objects &&
      (*status == EXIT_SUCCESS || line->source_count > 1) && !seal_outputs(line))
    *status = EXIT_FAILURE;
  if (plan->objects != IR_ONLY)
    return false;
  char *request = concat(plan->scratch, retry_file, NULL);
  plan->is_retry = *status == EXIT_SUCCESS && access(request, F_OK) == 0;
  plan->objects = CODE_AND_IR;
  remove_scratch_folder(plan->scratch);
  plan->scratch = NULL;
  free(request);
  return plan->is_retry;
}
