#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
/* Keeps the optimiser from merging or dropping the accesses on either side. */
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")
