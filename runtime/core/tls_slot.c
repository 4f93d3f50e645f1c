#include "core/tls_slot.h"

#include "core/lanes.h"
#include "os/tls_pool.h"

#include <link.h>
#include <sys/auxv.h>

/* glibc keeps the values of its first keys in the thread's descriptor, each after a number that
 * grows whenever the key is created or deleted. */
enum { DESCRIPTOR_KEYS = 32, DESCRIPTOR_WORDS = 192, FIRST_USE = 1 };

/* The offset from the thread pointer to a word of the descriptor. */
static intptr_t offset_of_word(size_t index) {
  return arch_descriptor_offset() + (intptr_t)(index * sizeof(uintptr_t));
}

static const volatile uintptr_t *descriptor_words(void) {
  return pointer_to(arch_thread_pointer() + (uintptr_t)offset_of_word(0));
}

/* Finds the word in which glibc keeps a key's value, by setting the key and searching the
 * descriptor. Returns 0 if the key is of no use. That includes a key that was in use before, since
 * other threads may still have stale values for it, which only pthread_getspecific would know to
 * ignore. */
static intptr_t offset_of_key(pthread_key_t key) {
  static char mark;
  const volatile uintptr_t *words = descriptor_words();
  size_t found = 0;
  pthread_setspecific(key, &mark);
  for (size_t i = 1; i < DESCRIPTOR_WORDS && !found; i++)
    if (words[i] == (uintptr_t)&mark && words[i - 1] == FIRST_USE)
      found = i;
  pthread_setspecific(key, NULL);
  /* The word must follow the key both ways, or it only held a stray copy of the value. */
  return found && !words[found] ? offset_of_word(found) : 0;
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

/* glibc's descriptor of a thread is next to the thread pointer, but promises nothing of the kind.
 */
static bool has_known_descriptor(void) {
  return (uintptr_t)pthread_self() == (uintptr_t)descriptor_words();
}

static bool borrow_key(struct tls_slot *slot) {
  if (!has_known_descriptor() || !has_programs_libc())
    return false;
  pthread_key_t rejects[DESCRIPTOR_KEYS + 1];
  size_t count = 0;
  for (pthread_key_t key; pthread_key_create(&key, NULL) == 0;) {
    intptr_t offset = key < DESCRIPTOR_KEYS ? offset_of_key(key) : 0;
    if (offset) {
      *slot = (struct tls_slot){.kind = SLOT_KEY, .key = key, .offset = offset};
      break;
    }
    rejects[count++] = key;
    if (key >= DESCRIPTOR_KEYS)
      break;
  }
  while (count)
    pthread_key_delete(rejects[--count]);
  return slot->kind == SLOT_KEY;
}

static bool borrow_from_pool(struct tls_slot *slot) {
  intptr_t *word = tls_pool_lend();
  if (word)
    *slot = (struct tls_slot){.kind = SLOT_POOL,
                              .offset = (intptr_t)((uintptr_t)word - arch_thread_pointer())};
  return word != NULL;
}

/* A borrowed word can pass to another image only if no other live thread has a bias in it. Those
 * words cannot be cleared from here, since a thread's memory goes away when it ends. */
static bool is_free_again(const struct image *image) {
  return tls_slot_is_borrowed(&image->slot) && !image->slot.is_shared &&
         !shards_have_other_threads(&image->store);
}

static bool borrow_from_closed_image(struct image *image) {
  for (struct image *other = this_process->images; other; other = other->next) {
    if (other->retired && is_free_again(other) && !image_is_loaded(other)) {
      image->slot = other->slot;
      other->slot.kind = SLOT_NONE;
      return true;
    }
  }
  return false;
}

static bool borrow_word(struct tls_slot *slot) {
  return borrow_from_pool(slot) || borrow_key(slot);
}

/* The first word that is borrowed is kept for sharing, since none will be left when it is needed.
 */
static bool borrow_for_one_image(struct image *image) {
  struct tls_slot word = {.kind = SLOT_NONE};
  if (!this_process->lanes && borrow_word(&word) && !lanes_take_word(&word)) {
    image->slot = word;
    return true;
  }
  return borrow_from_pool(&image->slot) || borrow_from_closed_image(image) ||
         borrow_key(&image->slot);
}

static void choose_slot(struct image *image, intptr_t own_offset) {
  if (image->slot.is_shared)
    lanes_leave(image);
  image->slot = (struct tls_slot){.kind = own_offset ? SLOT_OWN : SLOT_NONE, .offset = own_offset};
  if (!own_offset && !borrow_for_one_image(image))
    lanes_join(image);
}

void tls_slot_find(struct image *image, intptr_t own_offset) {
  /* Loaded again in the same place: the threads' biases still lead to their shards. */
  if (tls_slot_is_borrowed(&image->slot) && image->slot.base == image->section)
    return;
  if (!is_free_again(image))
    choose_slot(image, own_offset);
  image->slot.base = image->section;
  if (image->slot.is_shared)
    return;
  shards_forget_threads(&image->store);
  tls_slot_store(&image->slot, 0);
}

/* This word is padding in every glibc so far. Should it be in use, another is sought. */
intptr_t tls_slot_offset(const struct image *image) {
  if (image->slot.kind != SLOT_NONE)
    return image->slot.offset;
  const volatile uintptr_t *words = descriptor_words();
  size_t index = INSTR_ZERO_WORD;
  while (words[index] && index < DESCRIPTOR_WORDS)
    index++;
  return offset_of_word(index);
}

void tls_slot_store(const struct tls_slot *slot, intptr_t bias) {
  /* glibc clears the keys of an ended thread only if pthread_setspecific was called in it. */
  if (slot->kind == SLOT_KEY)
    pthread_setspecific(slot->key, pointer_to((uintptr_t)bias));
  else if (slot->kind != SLOT_NONE)
    *(intptr_t *)pointer_to(arch_thread_pointer() + (uintptr_t)slot->offset) = bias;
}
