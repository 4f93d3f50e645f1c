// Calls across images are named in both directions, even when both are stripped.
// RUN: %{cc} -fPIC -shared -s %S/Inputs/library.c -o %t.so %{shared}
// RUN: %{cc} -s %s -o %t %t.so %{shared}
// RUN: %t && %{check} --check-prefixes=CHECK,HOST
// RUN: ls %t.fb | count 2 && rm -r %t.fb
//
// An uninstrumented host's static function is named from its symbols, or else by its offset.
// RUN: %{plain-cc} %s -o %t %t.so
// RUN: %t && %{check} && rm -r %t.fb
// RUN: %{plain-cc} -s %s -o %t %t.so
// RUN: %t && %t && %{check} --check-prefix=STRIPPED
// STRIPPED: library_call icall {{.*}} total=140 libraries.c.tmp+0x{{[0-9a-f]+}}=140{{$}}
#include "Inputs/test.h"

void library_call(void (*callback)(void));
void (*private_function(void))(void);

// CHECK-DAG: library_opened invoke=1{{$}}
// CHECK-DAG: library_closed invoke=1{{$}}
// CHECK-DAG: library_private invoke=50{{$}}
// CHECK-DAG: library_call icall {{.*}} total=70 callback=70{{$}}
// HOST-DAG: repeat icall {{.*}} total=50 library_private=50{{$}}
// HOST-DAG: {{^}}callback invoke=70{{$}}
static COUNTED(callback);

int main(void) {
  repeat(private_function(), 50);
  for (int i = 0; i < 70; i++)
    library_call(callback);
}
