/* The link step, which Clang runs as its linker under `instr cc --use`.
 *
 * Optimised objects hold both machine code and IR. This program first tries a link-time optimised
 * link of the IR. If anything stands in its way or it fails, the build's own linker gets the line
 * as it was. So a build that works without LTO still works, and its errors are the usual ones. */
#include "driver/cc_arguments.h"
#include "driver/cc_log.h"
#include "driver/cc_toolchain.h"
#include "link/choose_allocator.h"
#include "link/extract.h"
#include "link/function_order.h"
#include "link/llvm_tools.h"
#include "link/remark_files.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/text.h"

#include <fcntl.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Before this version, a list of symbols keeps lld from ordering the others by the call graph. */
enum { FIRST_LLD_WITH_TWO_ORDERS = 20 };
/* This version's LLVMgold has no `unifiedlto` option, so it can give our IR only ThinLTO. */
enum { THIN_ONLY_LLVMGOLD = 19 };

/* This is no exit code. */
enum { NEEDS_MACHINE_CODE = -1 };

typedef struct {
  link_line line;
  survey found;
  toolchain tools;
  char *scratch;
  fb_profile *profile; /* NULL if it cannot be read. */
  allocator_choice allocator;
} link_job;

static bool uses_lld(const link_line *line) {
  return !line->linker || is_among(line->linker, "lld lld-*");
}

/* Options for LTO do not count if all the IR is ours, as when only LDFLAGS has -flto. */
static bool has_own_lto(const link_job *job) {
  return job->found.has_bitcode || (job->line.has_lto_options && !job->found.ir_count);
}

/* A correct build is silent, so only -Rpass=instr and the summary of `instr pgo` say how the
 * program was linked. `reason` may be NULL. */
static void explain(const link_line *line, const char *how, const char *reason, bool in_summary) {
  char *sentence =
      concat(line->output, " is linked ", how, reason ? ", because " : NULL, reason, NULL);
  if (line->remarks)
    fprintf(stderr, "instr: remark: link: %s\n", sentence);
  if (line->log && in_summary)
    append_link_note_to_log(line->log, sentence);
  free(sentence);
}

/* Starts a command line with the build's own linker, or else with `usual`. */
static word_list start_command(const link_job *job, const char *usual) {
  const link_line *line = &job->line;
  char *name = line->linker ? concat("ld.", line->linker, NULL) : xstrdup(usual);
  char *linker = find_tool(line, name);
  word_list words = {0};
  add_word(&words, linker);
  add_allocator(&words, line, &job->allocator);
  free(linker);
  free(name);
  return words;
}

/* Copies what a quiet run printed, or with `most_lines` its start. */
static void show_stream(const link_job *job, const char *name, FILE *to, size_t most_lines) {
  FILE *file = open_tool_stream(job->scratch, name);
  char *text = NULL;
  for (size_t capacity = 0; file && most_lines-- && getline(&text, &capacity, file) > 0;)
    fputs(text, to);
  if (file)
    fclose(file);
  fflush(to);
  free(text);
}

static void load_link_plugin(const link_job *job, word_list *words, bool is_lld) {
  char *plugin = concat(job->tools.prefix, "/lib/instr-link.so", NULL);
  for (size_t i = 0; i < job->line.llvm_options.count; i++)
    add_word(words, job->line.llvm_options.words[i]);
  if (is_lld) {
    /* lld counts -mllvm options in the key of ThinLTO's cache, but not pass plugins. */
    add_joined(words, "-plugin-opt=-load=", plugin);
    add_joined(words, "--load-pass-plugin=", job->tools.plugin);
  } else {
    ADD_WORDS(words, "-plugin", plugin);
  }
  free(plugin);
  add_remark_options(words, job->line.remark_file);
}

/* The line as it was given. */
static int link_as_asked(const link_job *job, bool prefers_lld, bool quietly) {
  const link_line *line = &job->line;
  word_list words = start_command(job, prefers_lld ? "ld.lld" : "ld");
  add_words(&words, (const char *const *)line->words.words);
  if (has_own_lto(job))
    load_link_plugin(job, &words, (prefers_lld || line->linker) && uses_lld(line));
  remove_remark_files(line->remark_file);
  return run_tool(&words, job->scratch, quietly);
}

/* Makes lld do what the build's own linker would have done. */
static void imitate_gnu_ld(const link_job *job, word_list *words) {
  ADD_WORDS(words, "--undefined-version", "-znostart-stop-gc", "--fortran-common");
  const char *run_path = getenv("LD_RUN_PATH");
  if (!job->line.has_run_path && run_path && *run_path)
    add_joined(words, "-rpath=", run_path);
  if (job->found.has_executable_stack)
    add_word(words, "-zexecstack");
}

static void add_lld_options(const link_job *job, word_list *words, bool is_full) {
  unsigned level = job->found.optimisation_level;
  char *pipeline = formatted("--lto-newpm-passes=instr-whole-program<O%u>%s", level,
                             job->allocator.is_mimalloc ? ",instr-allocation-sites" : "");
  add_word(words, is_full ? "--lto=full" : "--lto=thin");
  if (is_full)
    add_word(words, pipeline);
  free(pipeline);
  if (!job->line.linker)
    imitate_gnu_ld(job, words);
  /* Hot code goes together, and functions whose addresses nobody compares may be one. */
  ADD_WORDS(words, "-zkeep-text-section-prefix", "--icf=safe");
  char *order = concat(job->scratch, "/order", NULL);
  if (job->found.llvm_major >= FIRST_LLD_WITH_TWO_ORDERS && !job->line.has_own_order &&
      job->profile && write_function_order(job->profile, order)) {
    add_joined(words, "--symbol-ordering-file=", order);
    add_word(words, "--no-warn-symbol-ordering");
  }
  free(order);
}

static void add_gold_plugin(const link_job *job, word_list *words, bool is_full) {
  char *archiver = find_tool(&job->line, "llvm-ar");
  char *folder = xstrndup(archiver, (size_t)(lbasename(archiver) - archiver));
  add_word(words, "-plugin");
  add_joined(words, folder, "../lib/LLVMgold.so");
  add_word(words, is_full ? "-plugin-opt=unifiedlto" : "-plugin-opt=thinlto");
  free(folder);
  free(archiver);
}

/* Our options come first, so that the build's own override them. */
static word_list start_lto_command(const link_job *job, bool is_full) {
  const link_line *line = &job->line;
  word_list words = start_command(job, "ld.lld");
  if (uses_lld(line))
    add_lld_options(job, &words, is_full);
  else
    add_gold_plugin(job, &words, is_full);
  add_joined(&words, "-plugin-opt=O", job->found.optimisation_level > 2 ? "3" : "2");
  /* Only a large program's hot code overflows the caches, and gains by losing its cold blocks. But
   * BOLT, for which a build keeps relocations, breaks functions that are already split. */
  if (!is_full && !line->keeps_relocations)
    add_word(&words, "-plugin-opt=-enable-split-machine-functions");
  if (line->remarks)
    add_word(&words, "-plugin-opt=-pass-remarks=instr");
  return words;
}

/* What lld lets the plugin do ahead of the vectoriser must be done for LLVMgold beforehand. */
static word_list command_before_gold(const link_job *job) {
  word_list words = {0};
  char *optimiser = find_tool(&job->line, "opt");
  ADD_WORDS(&words, optimiser, "-passes=instr-before-gold", "--module-summary", "--module-hash");
  add_joined(&words, "-load-pass-plugin=", job->tools.plugin);
  if (job->line.remarks)
    add_word(&words, "-pass-remarks=instr");
  free(optimiser);
  return words;
}

/* Adds the line's words, with a stand-in for each input that has IR. */
static bool add_ir_inputs(const link_job *job, word_list *words) {
  const link_line *line = &job->line;
  word_list optimiser = uses_lld(line) ? (word_list){0} : command_before_gold(job);
  word_list stand_ins = {0};
  bool added = extract_inputs(line, &job->found, job->scratch, &optimiser, &stand_ins);
  for (size_t i = 0, input = 0, taken = 0; added && i < line->words.count; i++) {
    const char *word = line->words.words[i];
    bool is_input = input < line->input_count && line->inputs[input].word == i;
    if (is_input && job->found.inputs[input].has_ir) {
      add_word(words, stand_ins.words[taken++]);
    } else if (!is_among(word, "--dependency-file=* -dependency-file=*")) {
      add_word(words, word);
    }
    input += is_input;
  }
  freeargv(stand_ins.words);
  freeargv(optimiser.words);
  return added;
}

static int link_ir(const link_job *job, bool is_full) {
  word_list words = start_lto_command(job, is_full);
  if (!add_ir_inputs(job, &words)) {
    freeargv(words.words);
    return -1;
  }
  load_link_plugin(job, &words, uses_lld(&job->line));
  remove_remark_files(job->line.remark_file);
  return run_tool(&words, job->scratch, true);
}

/* Why the objects' IR cannot be linked, or NULL. */
static const char *obstacle_to_lto(const link_job *job) {
  const link_line *line = &job->line;
  if (line->no_lto)
    return "it was turned off";
  if (line->obstacle)
    return "of a linker script or an option such as --wrap";
  if (line->linker && !is_among(line->linker, "lld lld-* gold bfd"))
    return "the linker is not lld, gold or GNU ld";
  /* The list must name the real inputs, so it comes from an ordinary link. */
  if (line->lists_dependencies && !job->found.obstacle &&
      (job->found.lacks_machine_code || link_as_asked(job, false, true) != 0))
    return "the ordinary link fails";
  return job->found.obstacle   ? job->found.obstacle
         : job->found.ir_count ? NULL
                               : "no object has IR";
}

/* Whether a quiet run settled the link. If so, shows what it printed. */
static bool is_settled(const link_job *job, int status) {
  if (status == 0) {
    show_stream(job, "output", stdout, SIZE_MAX);
    show_stream(job, "errors", stderr, SIZE_MAX);
  }
  return status == 0 || was_interrupted(status);
}

/* `instr cc` will compile again, with machine code. */
static int ask_for_retry(const link_line *line) {
  int file = line->retry ? open(line->retry, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR) : -1;
  return file >= 0 && close(file) == 0 ? EXIT_SUCCESS : fail("an input has no machine code");
}

/* The last resort. Its errors are those that the build would have had without instr. */
static int link_plainly(link_job *job) {
  if (job->allocator.object) {
    int status = link_as_asked(job, false, true);
    if (is_settled(job, status))
      return status;
    free(job->allocator.object);
    job->allocator = (allocator_choice){
        .reason = reconcat(job->allocator.reason,
                           "the link with instr's allocation functions failed", NULL)};
  }
  return link_as_asked(job, false, false);
}

/* Returns an exit code, or NEEDS_MACHINE_CODE. */
static int link_program(link_job *job) {
  const link_line *line = &job->line;
  const char *obstacle = has_own_lto(job) ? NULL : obstacle_to_lto(job);
  if (has_own_lto(job) && !line->linker && !line->obstacle && !job->found.lacks_machine_code) {
    int status = link_as_asked(job, true, true);
    if (is_settled(job, status))
      return exit_code_of(status);
  } else if (!has_own_lto(job) && !obstacle) {
    const bool is_full = !line->wants_thin_lto &&
                         (line->wants_full_lto || suits_full_lto(&job->found)) &&
                         (uses_lld(line) || job->found.llvm_major > THIN_ONLY_LLVMGOLD);
    int status = link_ir(job, is_full);
    if (status == 0)
      explain(line, is_full ? "with full LTO" : "with ThinLTO", NULL, false);
    if (is_settled(job, status))
      return exit_code_of(status);
    obstacle = "the link with LTO failed";
    if (line->remarks && !job->found.lacks_machine_code)
      show_stream(job, "errors", stderr, 1);
  }
  if (job->found.lacks_machine_code)
    return NEEDS_MACHINE_CODE;
  if (obstacle)
    explain(line, "without LTO", obstacle, job->found.ir_count > 0);
  return exit_code_of(link_plainly(job));
}

static int run_job(link_job *job) {
  const link_line *line = &job->line;
  job->found = survey_inputs(line);
  if (line->feedback.count)
    fb_profile_open((const char *const *)line->feedback.paths, line->feedback.count, NULL,
                    &job->profile, NULL);
  job->allocator = choose_allocator(line, job->profile, job->tools.prefix, job->scratch);
  int code = link_program(job);
  if (code == EXIT_SUCCESS)
    explain(line, describe_allocator(&job->allocator), job->allocator.reason, line->is_program);
  return code == NEEDS_MACHINE_CODE ? ask_for_retry(line) : code;
}

int main(int argc, char **argv) {
  (void)argc;
  link_job job = {.line = read_link_line(argv)};
  int status = EXIT_FAILURE;
  if (!job.line.clang || !job.line.words.count)
    fail("this is the link step of 'instr cc', which runs it");
  else if (find_toolchain(job.line.clang, &job.tools) && (job.scratch = make_scratch_folder()))
    status = run_job(&job);
  fb_profile_close(job.profile);
  free(job.allocator.object);
  free(job.allocator.reason);
  remove_scratch_folder(job.scratch);
  free(job.found.inputs);
  free_toolchain(&job.tools);
  free_link_line(&job.line);
  return status;
}
