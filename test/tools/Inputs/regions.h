/* Clang counts a static function from a header once for each file that includes it. */
static inline int clamp(int x) {
  return x > 40 ? 40 : x;
}
