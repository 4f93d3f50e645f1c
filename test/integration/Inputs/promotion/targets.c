/* Call targets that must not be inlined into just any caller. Their instruction does not compile
 * without SSE 4.2. */
__attribute__((target("sse4.2"))) static unsigned wide(unsigned n) {
  return __builtin_ia32_crc32si(1, n);
}

__attribute__((target("sse4.2"), always_inline)) static inline unsigned forced(unsigned n) {
  return __builtin_ia32_crc32si(2, n);
}

/* It saves more registers than a caller needs, so a plain pointer calls it rightly. */
__attribute__((preserve_most)) static unsigned careful(unsigned n) {
  return n + 1;
}

unsigned (*volatile to_wide)(unsigned) = wide;
unsigned (*volatile to_forced)(unsigned) = forced;
unsigned (*volatile to_careful)(unsigned) = (unsigned (*)(unsigned))careful;
