// The fast paths of <stdio.h> leave a stream as the library would, whatever its buffering or
// orientation, and leave locking to the library once there is a second thread.
// RUN: %check_transform library %t %s
// RUN: cat %t.s %S/Inputs/require-enabled.s | %clang -x assembler - -o %t.on -lm && %t.on > /dev/null
// RUN: %clang -O2 -fno-builtin-ungetc %use=%t.fb -Rpass=instr -S %s -o %t.s 2> %t.remarks
// RUN: grep 'library: getc' %t.remarks && not grep 'library: ungetc' %t.remarks
// RUN: %clang -O2 -D_FORTIFY_SOURCE=2 %use=%t.fb -Rpass=instr %s -o %t.fortified 2> %t.remarks
// RUN: grep 'library: __fprintf_chk' %t.remarks
// RUN: (%t.fortified && %t.fortified other) | cmp - %t.plain.txt
#include "../support/program.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <wchar.h>

enum { STEPS = 4000, SHARED_STEPS = 300000 };

// REMARK-DAG: library: vfprintf
static int print_list(FILE *file, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = vfprintf(file, format, arguments);
  va_end(arguments);
  return length;
}

// CHECK-LABEL: put:
// CHECK:       __libc_single_threaded
// CHECK:       40(%rsi)
// REMARK-DAG: library: putc
APART int put(int c, FILE *file) { return putc(c, file); }

// REMARK-DAG: library: fputs
// REMARK-DAG: library: fwrite
// REMARK-DAG: library: fprintf
APART static long write_something(FILE *file) {
  static const char text[] = "Some words,\nand then a line that is a good deal longer.";
  const char *part = text + below(sizeof text);
  switch (below(5)) {
  case 0:
    return put((int)below(600) - 100, file);
  case 1:
    return fputs(part, file);
  case 2: {
    const size_t size = below(4);
    return (long)fwrite(text, size, below(16), file);
  }
  case 3:
    return fprintf(file, "%s%5u", part, below(1000));
  default:
    return print_list(file, below(2) ? "%.0s" : "%s\n", part);
  }
}

// REMARK-DAG: library: getc
// REMARK-DAG: library: ungetc
APART static void read_something(FILE *file) {
  const int c = getc(file);
  note(c);
  while (!below(3))
    note(ungetc(below(4) ? c : (int)below(600) - 200, file));
  note(feof(file));
}

// What has reached the file shows when the stream was flushed.
static void note_state(FILE *file) {
  struct stat status = {0};
  if (!below(8) && fileno(file) >= 0)
    fstat(fileno(file), &status);
  note(status.st_size);
  note(errno);
  note(ferror(file) + 2 * feof(file) + 4 * fwide(file, 0));
}

static void exercise(FILE *file, int buffering) {
  static char buffer[300];
  setvbuf(file, buffer, buffering, sizeof buffer);
  for (int step = 0; step < STEPS; step++) {
    note(write_something(file));
    note_state(file);
    if (step == STEPS / 2 && below(2))
      setvbuf(file, NULL, _IOLBF, 0);
  }
  note(fseek(file, 0, SEEK_SET));
  clearerr(file);
  for (int step = 0; step < STEPS; step++)
    read_something(file);
  note_state(file);
  fclose(file);
}

static void *write_shared(void *file) {
  for (int step = 0; step < SHARED_STEPS; step++)
    put('x', file);
  return NULL;
}

// REMARK-DAG: library: printf
int main(int count, char **arguments) {
  (void)arguments;
  random_state = count;
  static const int modes[] = {_IOFBF, _IOLBF, _IONBF};
  for (int i = 0; i < 3; i++) {
    static char memory[9000];
    exercise(tmpfile(), modes[i]);
    exercise(fmemopen(memory, sizeof memory, "w+"), modes[i]);
    exercise(fopen("/dev/zero", "r"), modes[i]);
    exercise(fopen("/dev/full", "w"), modes[i]);
    report("buffering");
  }

  FILE *wide = tmpfile();
  fputws(L"wide", wide);
  fflush(wide);
  for (int step = 0; step < STEPS; step++)
    note(write_something(wide));
  report("wide");
  for (int step = 0; step < STEPS; step++)
    printf("%u%c", below(1000), step % 20 ? ' ' : '\n');

  FILE *shared = tmpfile();
  pthread_t thread = 0;
  if (count > 1) {
    // REMARK-DAG: .c:[[#@LINE+2]]:{{.*}} library: printf is in a loop
    for (int step = 0; step < count * STEPS; step++)
      printf("%x\n", step);
    pthread_create(&thread, NULL, write_shared, shared);
    write_shared(shared);
    pthread_join(thread, NULL);
  }
  printf("%ld\n", ftell(shared));
  return 0;
}
