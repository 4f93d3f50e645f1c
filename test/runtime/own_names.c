// A program's library may have functions of its own under names that the runtime defines, and they
// are called wherever the runtime stands in the link.
// RUN: %{plain-cc} -DLIBRARY -fPIC -shared %s -o %t.so
// RUN: %{cc} %s -o %t %{shared} %t.so && %t && %{check} && rm -r %t.fb
// RUN: %{cc} %s -o %t %t.so %{shared} && %t
// RUN: %{cc} %s -o %t %t.so %{static} && %t
// RUN: %{plain-cc} -DLIBRARY -fPIC -shared -Wl,--hash-style=sysv %s -o %t.so && %t
// CHECK: {{^}}main invoke=1{{$}}
int clone(int value);
int syscall(int value);

#ifdef LIBRARY
int clone(int value) {
  return value + 1;
}

int syscall(int value) {
  return value * 2;
}
#else
int main(void) {
  return syscall(clone(20)) != 42;
}
#endif
