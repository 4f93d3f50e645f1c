// mbrtowc and wcrtomb give the library's results and errno: in the middle of a character, and in a
// locale whose encoding gives an ASCII byte another meaning.
// The locale lacks most categories, for which localedef exits with 1.
// RUN: mkdir %t.locales && not localedef --quiet -c -i %S/Inputs/comma.locale -f %S/Inputs/din.charmap %t.locales/din
// RUN: export LOCPATH=%t.locales:/usr/lib/locale
// RUN: %check_transform library %t %s
// RUN: cat %t.s %S/Inputs/require-enabled.s | %clang -x assembler - -o %t.on && %t.on > /dev/null
#include "../support/program.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <wchar.h>

// CHECK-LABEL: {{^}}decode:
// CHECK: nl_langinfo
APART void decode(mbstate_t *state) {
  static const char others[] = "\0\x7f\x80\xa9\xc3\xe2\xff";
  const char byte = below(4) ? (char)below(128) : others[below(sizeof others - 1)];
  wchar_t wide = -1;
  errno = 0;
  // REMARK-DAG: library: mbrtowc was called
  note(mbrtowc(below(8) ? &wide : NULL, below(30) ? &byte : NULL, below(20) != 0,
               byte < 0 || below(10) ? state : NULL));
  note(wide);
  note(errno);
  if (errno)
    *state = (mbstate_t){0};
}

// CHECK-LABEL: {{^}}encode:
// CHECK: nl_langinfo
APART void encode(mbstate_t *state) {
  char bytes[16] = "....";
  const wchar_t wide = below(4) ? (wchar_t)below(128) : (wchar_t)below(1000) - 10;
  errno = 0;
  // REMARK-DAG: library: wcrtomb was called
  note(wcrtomb(below(30) ? bytes : NULL, wide, below(10) ? state : NULL));
  for (int i = 0; i < 4; i++)
    note(bytes[i]);
  note(errno);
}

int main(int count, char **arguments) {
  static const char *const locales[] = {"C.UTF-8", "C", "din"};
  for (int i = 0; i < (count > 1 ? 3 : 1); i++) {
    mbstate_t decoding = {0};
    mbstate_t encoding = {0};
    if (!setlocale(LC_CTYPE, locales[i]))
      abort();
    for (int round = 0; round < 100000; round++) {
      decode(&decoding);
      encode(&encoding);
    }
  }
  report("results");
  return arguments == NULL;
}
