// A hot target that arrives when the tables are full still comes first at each of 100 sites.
// RUN: %{cc} %s -o %t %{shared}
// RUN: %t && %{check}
//
// A second run, at other addresses, finds its cell again.
// RUN: %t && %{check} --check-prefix=TWICE
#include "Inputs/test.h"

#define FIVE(F, p) F(p##0) F(p##1) F(p##2) F(p##3) F(p##4)
#define TWENTY(F, p) FIVE(F, p##a) FIVE(F, p##b) FIVE(F, p##c) FIVE(F, p##d)
#define HUNDRED(F, p)                                                                              \
  TWENTY(F, p##a) TWENTY(F, p##b) TWENTY(F, p##c) TWENTY(F, p##d) TWENTY(F, p##e)
#define TARGET(name) COUNTED(name);
#define LIST(name) name,
#define SITE(name)                                                                                 \
  NOINLINE void name(void (*target)(void)) {                                                       \
    target();                                                                                      \
  }

COUNTED(hot);
TWENTY(TARGET, cold_)

// CHECK-COUNT-100: {{^}}site_{{...}} icall {{.*}} total=1200 hot=1000 cold_
// TWICE-COUNT-100: {{^}}site_{{...}} icall {{.*}} total=2400 hot=2000 cold_
HUNDRED(SITE, site_)

static void (*const cold[])(void) = {TWENTY(LIST, cold_)};
static void (*volatile sites[])(void (*)(void)) = {HUNDRED(LIST, site_)};

int main(void) {
  for (int site = 0; site < 100; site++) {
    for (int i = 0; i < 200; i++)
      sites[site](cold[i / 10]);
    for (int i = 0; i < 1000; i++)
      sites[site](hot);
  }
}
