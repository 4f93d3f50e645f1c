#include "driver/order_cluster.h"
#include "driver/order_graph.h"
#include "driver/order_walk.h"
#include "support/command.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/output.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const command order_command;

static void write_symbol(FILE *out, const char *name) {
  /* LLVM puts the byte 1 before a name that comes from an asm label. */
  name += *name == '\1';
  /* An ordering file has no escapes, so it cannot hold a name with a line break. */
  if (!strpbrk(name, "\r\n"))
    fprintf(out, "%s\n", name);
}

static bool write_order(FILE *out, fb_profile *profile, const void *context) {
  (void)context;
  const fb_function *const *functions = NULL;
  const fb_function *const *first_runs = NULL;
  size_t count = 0;
  size_t first_run_count = 0;
  fb_error error;
  if (fb_profile_functions(profile, &functions, &count, &error) != FB_OK ||
      fb_profile_first_runs(profile, &first_runs, &first_run_count, &error) != FB_OK) {
    fail(error.message);
    return false;
  }
  order_graph graph = make_order_graph(functions, count, fb_profile_summary(profile));
  add_first_runs(&graph, first_runs, first_run_count);
  size_t *order = allocate(graph.node_count, sizeof *order);
  for (size_t i = 0, hot = cluster_hot_nodes(&graph, order); i < hot; i++)
    write_symbol(out, graph.nodes[order[i]].name);
  for (size_t i = 0, all = order_by_first_run(&graph, order); i < all; i++)
    if (!graph.nodes[order[i]].is_hot)
      write_symbol(out, graph.nodes[order[i]].name);
  free(order);
  free_order_graph(&graph);
  return true;
}

static int run(int argc, char **argv) {
  static const struct option options[] = {
      {"output", required_argument, NULL, 'o'}, {"help", no_argument, NULL, 'h'}, {0}};
  const char *output = "-";
  for (int code; (code = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
    if (code != 'o')
      return code == 'h' ? show_help(&order_command) : option_error(&order_command, code, argv);
    output = optarg;
  }
  if (optind == argc)
    return usage_error(&order_command, "no feedback file or folder given", NULL);
  fb_profile *profile = open_profile(argv + optind, argc - optind, false);
  if (!profile)
    return EXIT_FAILURE;
  int status = write_output(output, profile, write_order, NULL);
  fb_profile_close(profile);
  return status;
}

static const command order_command = {
    .name = "order",
    .summary = "List the functions in a good order for the linker",
    .arguments = "[-o FILE] PATH...",
    .help = "Lists the functions that ran, for lld's --symbol-ordering-file. Hot ones come first,\n"
            "each near its most frequent caller. The others follow in the order in which they\n"
            "first ran. Compile with -ffunction-sections.\n\n"
            "  -o, --output FILE  The file to write (default: standard output)\n"
            "  -h, --help         Show this help\n",
    .run = run};
REGISTER_COMMAND(order_command)
