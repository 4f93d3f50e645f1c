/* Runs and times the commands that the user gives `instr pgo`. */
#ifndef INSTR_DRIVER_PGO_SHELL_H
#define INSTR_DRIVER_PGO_SHELL_H

#include <stdbool.h>

/* Other work on the machine disturbs CPU time less. */
typedef enum { WALL_CLOCK, CPU_CLOCK, CLOCK_COUNT } clock_kind;

typedef struct {
  double seconds[CLOCK_COUNT];
} timing;

/* Zeroed, it runs a command as the user's own shell would. */
typedef struct {
  /* By seconds_now(). If it is not 0, the command gets no input, and is stopped with all that it
   * started at that time, or when this process is asked to end. Signals must then be held. */
  double deadline;
  bool is_quiet; /* It gets no input, and its standard output is discarded. */
  int output;    /* Descriptors that take its two streams, or 0. */
  int errors;
} run_setup;

typedef struct {
  int status; /* A wait status, or -1 if an error has been printed. */
  bool was_stopped;
  timing took;
} run_result;

run_result run_in_shell(const char *line, run_setup setup);

/* Whether the command succeeded. If not, prints an error that calls it by `option`. */
bool check_run(const char *option, run_result result);

/* While they are held, the signals that ask this process to end stay pending. Commands get them.
 * Pairs of calls may nest. */
void hold_signals(bool held);

/* Whether one of those signals is pending. */
bool is_asked_to_end(void);

/* Clears those that are pending, and returns one of them, or 0. */
int take_ending_signal(void);

#endif
