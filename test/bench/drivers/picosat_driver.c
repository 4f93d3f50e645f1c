/* Solves formulas in DIMACS form, one after another, and prints a digest of each model. */
#include "driver.h"
#include <picosat/picosat.h>

/* Returns the end of the clauses. */
static const char *add_clauses(PicoSAT *solver, const char *text) {
  for (char *end;; text = end) {
    int literal = (int)strtol(text, &end, 10);
    if (end == text)
      return text;
    picosat_add(solver, literal);
  }
}

static void work(const char *input, size_t size) {
  (void)size;
  while ((input = strchr(input, 'p'))) {
    PicoSAT *solver = picosat_init();
    input = add_clauses(solver, input + strcspn(input, "\n"));
    bool satisfiable = picosat_sat(solver, -1) == PICOSAT_SATISFIABLE;
    unsigned long long hash = 0;
    for (int variable = 1; satisfiable && variable <= picosat_variables(solver); variable++) {
      int value = picosat_deref(solver, variable);
      hash = digest(hash, &value, sizeof value);
    }
    printf("%s after %llu propagations, %llx\n", satisfiable ? "satisfied" : "refuted",
           picosat_propagations(solver), hash);
    picosat_reset(solver);
  }
}

int main(int argc, char **argv) {
  return drive(argc, argv);
}
