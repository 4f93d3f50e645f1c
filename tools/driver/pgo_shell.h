/* Runs and times the commands that the user gives `instr pgo`. */
#ifndef INSTR_DRIVER_PGO_SHELL_H
#define INSTR_DRIVER_PGO_SHELL_H

#include <stdbool.h>

/* In seconds. */
typedef struct {
  double wall;
  double cpu; /* Other work on the machine disturbs this less. */
} timing;

/* Runs `line` in the shell. If it fails, prints an error that calls it by `option`. */
bool run_shell(const char *option, const char *line);

/* The same, several times and without input or output. *best gets the shortest times. */
bool time_shell(const char *option, const char *line, long repeat, timing *best);

/* While they are held, the signals that ask this process to end stay pending. Commands get them. */
void hold_signals(bool held);

/* Whether one of those signals is pending. */
bool is_asked_to_end(void);

#endif
