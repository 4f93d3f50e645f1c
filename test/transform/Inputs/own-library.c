// Parts of a program that library-own.c is linked with.
#include <printf.h>
#include <stdio.h>

#ifdef OWN_GETC
int getc(FILE *file) {
  return getc_unlocked(file) == EOF ? EOF : 1;
}
#endif

// The program has no use for it, but the fast path of snprintf has.
#ifdef OWN_STRNLEN
size_t strnlen(const char *text, size_t most) {
  return text[most];
}
#endif

#ifdef OWN_CONVERSION
static int print_stars(FILE *file, const struct printf_info *how, const void *const *arguments) {
  (void)how, (void)arguments;
  return fprintf(file, "*******");
}

static int take_int(const struct printf_info *how, size_t room, int *types, int *sizes) {
  (void)how, (void)room, (void)sizes;
  types[0] = PA_INT;
  return 1;
}

__attribute__((constructor)) static void customise(void) {
  register_printf_specifier('x', print_stars, take_int);
}
#endif
