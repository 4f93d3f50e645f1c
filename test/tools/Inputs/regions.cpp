static volatile int sink;

struct Base {
  int sign;
  explicit Base(int x) : sign(x > 5 ? 1 : -1) {}
  Base() : Base(3) {}
  virtual ~Base() {
    if (sign > 0)
      sink = 1;
  }
};

struct Derived : virtual Base {
  explicit Derived(int x) : Base(x) {
    if (x % 2)
      sink = 2;
  }
};

template <int N> int repeat(int x) {
  if constexpr (N > 1)
    return x % N ? repeat<N - 1>(x) : 0;
  else
    return x;
}

template <class Action> struct Caller {
  Action action;
  explicit Caller(Action action) noexcept(sizeof(Action) > 1 && sizeof(Action) < 9)
      : action(action) {}
};

template <class Action> int call(Action action, int x) {
  return x % 3 ? Caller<Action>(action).action(x) : 0;
}

static void raise(int x) {
  if (x % 4 == 0)
    throw x;
  if (x % 5 == 0)
    throw 1.0;
}

static void handle(int x) {
  try {
    const Derived guard(x);
    raise(x);
  } catch (int) {
    if (x > 10)
      return;
  } catch (...) { // NOLINT(bugprone-empty-catch): an empty handler has a counter too.
  }
  sink = 3;
}

int main() {
  struct Local {
    static int half(int x) { return x > 8 ? x / 2 : x; }
  };
  const auto first = [](int x) { return x > 3 && x < 7; };
  const auto second = [limit = sink ? 4 : 9](int x) { return x > limit || x == 0; };
  for (const int x : (int[]){0, 1, 2, 4, 5, 7, 8, 10, 11, 12, 16}) {
    sink = call(second, x + 1) + call(first, x) + repeat<3>(x) + Local::half(x);
    handle(x);
    delete new Base;
  }
}
