// Functions with many sites of one kind each, for frames.test.
#define TIMES4(x) x x x x
#define MANY(x) TIMES4(TIMES4(x) TIMES4(x))

int other(int, int);
void *memcpy(void *, const void *, __SIZE_TYPE__);

int bare(int n) { return n == 0 ? 0 : 1 + bare(n - 1); }

long arguments(long a, long b, long c, long d, _Bool e, double f) { return a + b + c + d + e + f; }

int calls(int a, int b) {
  MANY(a = other(a, b);)
  return a;
}

int nested_calls(int a, int b) {
  MANY(a += other(other(a, b), other(b, a)) * b;)
  return a;
}

int conditions(int a, int b) {
  MANY(if (a > b && (a & 3 || other(a, b))) a++; else b += a < 0 ? 1 : 2;)
  return a + b;
}

int loops(int a, int b) {
  MANY(while (a < b) a += other(a, b);)
  return a;
}

int switches(int a, int b) {
  MANY(switch (a) {
    case 1:
      a = other(a, b);
      break;
    case 5:
      b++;
    default:
      a--;
  })
  return a + b;
}

int divisions(int a, int b, double c, double d) {
  MANY(a += a / b + b % a; c /= d + c;)
  return a + c;
}

int indirect_calls(int (*f)(int, int), int a, int b) {
  MANY(a = f(a, b);)
  return a;
}

void copies(char *to, const char *from, int size) { MANY(memcpy(to++, from, size);) }
