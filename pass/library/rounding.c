/* lrint, with the one instruction that the library's function consists of. */

#define CONVERT(function, type, instruction)                                                       \
  long fast_##function(type value) {                                                               \
    long whole = 0;                                                                                \
    __asm__ volatile(instruction " %1, %0" : "=r"(whole) : "x"(value));                            \
    return whole;                                                                                  \
  }

CONVERT(lrint, double, "cvtsd2si")
CONVERT(lrintf, float, "cvtss2si")
