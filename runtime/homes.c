#include "homes.h"

#include "image.h"
#include "thread_words.h"

#include <link.h>
#include <sys/auxv.h>

/* glibc keeps the values of its first keys in the thread's descriptor, each after a number that
 * grows whenever the key is created or deleted. */
enum { DESCRIPTOR_KEYS = 32, DESCRIPTOR_WORDS = 192, FIRST_USE = 1 };

/* Returns 0 if the key is of no use. Other threads may still have values for one that was in use
 * before, which only pthread_getspecific would know to ignore. */
static intptr_t offset_of_key(pthread_key_t key) {
  static char mark;
  const volatile uintptr_t *words = pointer_to(sys_thread_pointer());
  intptr_t offset = 0;
  pthread_setspecific(key, &mark);
  for (size_t i = 1; i < DESCRIPTOR_WORDS && !offset; i++)
    if (words[i] == (uintptr_t)&mark && words[i - 1] == FIRST_USE)
      offset = (intptr_t)(i * sizeof *words);
  pthread_setspecific(key, NULL);
  return offset;
}

static int is_program(struct dl_phdr_info *first, size_t size, void *result) {
  (void)size;
  *(bool *)result = *first->dlpi_name == '\0';
  return 1;
}

/* After dlmopen, or dlopen from a static program, a second libc would give out the same keys. */
static bool has_programs_libc(void) {
  bool beside_program = false;
  dl_iterate_phdr(is_program, &beside_program);
  return beside_program && getauxval(AT_BASE) != 0;
}

static bool borrow_key(struct home *home) {
  if (!has_programs_libc())
    return false;
  pthread_key_t rejects[DESCRIPTOR_KEYS + 1];
  size_t count = 0;
  for (pthread_key_t key; pthread_key_create(&key, NULL) == 0;) {
    intptr_t offset = key < DESCRIPTOR_KEYS ? offset_of_key(key) : 0;
    if (offset) {
      *home = (struct home){.kind = HOME_KEY, .key = key, .offset = offset};
      break;
    }
    rejects[count++] = key;
    if (key >= DESCRIPTOR_KEYS)
      break;
  }
  while (count)
    pthread_key_delete(rejects[--count]);
  return home->kind == HOME_KEY;
}

static bool borrow_from_pool(struct home *home) {
  intptr_t *word = thread_words_lend();
  if (word)
    *home = (struct home){.kind = HOME_POOL,
                          .offset = (intptr_t)((uintptr_t)word - sys_thread_pointer())};
  return word != NULL;
}

/* Only a thread itself can safely clear its word, since its memory goes when it ends. */
static bool is_free_again(const struct image *image) {
  return home_is_borrowed(&image->home) && !blocks_have_other_threads(image);
}

static bool borrow_from_closed_image(struct image *image) {
  for (struct image *other = image->process->images; other; other = other->next) {
    if (other->retired && is_free_again(other) && !image_is_loaded(other)) {
      image->home = other->home;
      other->home.kind = HOME_NONE;
      return true;
    }
  }
  return false;
}

static void choose_home(struct image *image, intptr_t own_offset) {
  image->home = (struct home){.kind = own_offset ? HOME_OWN : HOME_NONE, .offset = own_offset};
  if (own_offset || borrow_from_pool(&image->home) || borrow_from_closed_image(image) ||
      borrow_key(&image->home))
    return;
  static bool warned;
  if (!warned)
    print_warning((const char *[]){"no thread-local storage is left; the threads of ", image->stem,
                                   " and of later libraries may lose counts", NULL});
  warned = true;
}

void home_find(struct image *image, intptr_t own_offset) {
  /* Loaded again in the same place: the threads' biases still lead to their blocks. */
  if (home_is_borrowed(&image->home) && image->home.base == image->section)
    return;
  if (!is_free_again(image))
    choose_home(image, own_offset);
  image->home.base = image->section;
  blocks_forget_threads(&image->blocks);
  home_store(&image->home, 0);
}

void home_store(const struct home *home, intptr_t bias) {
  /* glibc clears an ended thread's keys only if it knows that one was set. */
  if (home->kind == HOME_KEY)
    pthread_setspecific(home->key, pointer_to((uintptr_t)bias));
  else if (home->kind != HOME_NONE)
    *(intptr_t *)pointer_to(sys_thread_pointer() + (uintptr_t)home->offset) = bias;
}
