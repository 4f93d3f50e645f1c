// Two builds of one program get a file each, and a rebuild without changes adds to its own.
// RUN: %{cc} %s -o %t %{shared} && %t
// RUN: first=$(ls %t.fb/*)
// RUN: %{cc} -DCHANGED %s -o %t %{shared} && %t
// RUN: %{cc} %s -o %t %{shared} && %t
// RUN: ls %t.fb | count 2
// RUN: %counts $first | FileCheck %s --check-prefix=FIRST
// RUN: rm $first && %{check} --check-prefix=SECOND

// FIRST: main branch {{.*}} taken=0 not_taken=2{{$}}
// SECOND: main branch {{.*}} taken=1 not_taken=0{{$}}
int main(int argc, char **argv) {
  (void)argv;
#ifdef CHANGED
  if (argc == 1)
    return 0;
  return 1;
#else
  if (argc > 1)
    return 1;
  return 0;
#endif
}
