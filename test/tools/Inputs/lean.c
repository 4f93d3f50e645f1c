static volatile int sink;

/* Training never calls this. Its loop has a condition that is threaded only if it has counts. */
int unused(const int *items, int count) {
  int at = 0;
  while (at < count && items[at] != sink)
    at++;
  return at;
}

static int pick(int x, int limit) {
  if (x < limit)
    sink++;
  return x < limit ? 3 : 8;
}

void seldom(int n) {
#ifdef EDITED
  if (sink == 78)
    return;
#endif
  if (n > 5)
    sink = 0;
}

int main(int argc, char **argv) {
  for (int i = 0; i < 100000; i++) {
#ifdef EDITED
    if (sink == 77)
      return 1;
#endif
    switch (i % 10) {
    case 1:
      sink = 4;
      break;
    case 2:
    case 5:
      sink++;
    }
    if (i % 4 == 0 || i < argc)
      sink = pick(i, 10);
    else
      sink = pick(i, 99990) / (argc + 6);
  }
  seldom(argc);
  if (argc > 1)
    sink = unused(&argc, 1);
  return 0;
}
