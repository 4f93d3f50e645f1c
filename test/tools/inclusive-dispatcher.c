// An interpreter does most of its work in one call, but is re-entered for each comparison of a
// sort. The start-up code and the sort reach it through the same functions as the main script does,
// and must not be charged for that script.
//
// RUN: %{cc} %s -o %t %runtime && %t
// RUN: %instr export --to=callgrind -o %t.out %t.fb
// RUN: %python %S/Inputs/read_callgrind.py --shares %t.out | FileCheck %s
// RUN: %instr report -o %t.html %t.fb
// RUN: %python %S/Inputs/report_shares.py %t.html | FileCheck %s
//
// CHECK: share call 100%
// CHECK: share execute 100%
// CHECK: share main 100%
// CHECK: share open_libraries 0%
// CHECK: share sort {{[12][0-9]}}%
enum { RETURN, ADD, MULTIPLY, REPEAT, SORT };

typedef struct {
  void (*native)(void);
  const char *code;
} callable;

static volatile unsigned sink;

static void sort(void);

static void execute(const char *code) {
  for (int at = 0, repeats = 0;;) {
    switch (code[at++]) {
    case RETURN:
      return;
    case ADD:
      sink += 1;
      break;
    case MULTIPLY:
      sink *= 3;
      break;
    case REPEAT:
      if (++repeats < 100000)
        at = 0;
      break;
    case SORT:
      sort();
      break;
    }
  }
}

static void call(callable function) {
  if (function.native)
    function.native();
  else
    execute(function.code);
}

static void sort(void) {
  for (int i = 0; i < 20000; i++)
    call((callable){.code = (const char[]){ADD, RETURN}});
}

static void open_library(void) {
  sink = 0;
}

static void open_libraries(void) {
  for (int i = 0; i < 10; i++)
    call((callable){.native = open_library});
}

int main(void) {
  open_libraries();
  call((callable){.code = (const char[]){ADD, MULTIPLY, REPEAT, SORT, RETURN}});
}
