// Checks what programs rely on from glibc's allocator. It passes with that one too.
#include <atomic>
#include <cassert>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <new>
#include <random>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

namespace {

// The compiler must not know what these calls do.
void *(*volatile allocate)(size_t) = malloc;
void *(*volatile allocateZeroed)(size_t, size_t) = calloc;
void *(*volatile resize)(void *, size_t) = realloc;
void (*volatile release)(void *) = free;
const volatile size_t TooMuch = SIZE_MAX / 4;

bool isFilled(const void *block, size_t size, int byte) {
  const auto *bytes = static_cast<const unsigned char *>(block);
  return size == 0 || (bytes[0] == byte && memcmp(bytes, bytes + 1, size - 1) == 0);
}

// A block starts with its size, and is filled with the low byte of that.
struct Block {
  size_t size;
};

Block *fill(void *memory, size_t size) {
  const auto usableSize =
      reinterpret_cast<size_t (*)(void *)>(dlsym(RTLD_DEFAULT, "malloc_usable_size"));
  assert(reinterpret_cast<uintptr_t>(memory) % 16 == 0 && usableSize(memory) >= size);
  memset(memory, static_cast<unsigned char>(size), size);
  return new (memory) Block{size};
}

void check(const Block *block, size_t kept) {
  assert(isFilled(block + 1, kept - sizeof(Block), static_cast<unsigned char>(block->size)));
}

// Threads take blocks of all sizes from each other, and resize or replace them.
void shuffleBlocks(std::vector<std::atomic<Block *>> &shelf, unsigned seed) {
  std::mt19937 random(seed);
  for (int step = 0; step < 20000; step++) {
    const size_t size = sizeof(Block) + random() % (size_t{2} << random() % 16);
    std::atomic<Block *> &place = shelf[random() % shelf.size()];
    Block *old = place.exchange(nullptr);
    void *fresh = nullptr;
    if (old && random() % 2) {
      fresh = resize(old, size);
      check(static_cast<Block *>(fresh), std::min(size, static_cast<Block *>(fresh)->size));
    } else {
      if (old)
        check(old, old->size);
      errno = EDOM;
      release(old);
      assert(errno == EDOM);
      const auto way = random() % 3;
      fresh = way == 0   ? allocate(size)
              : way == 1 ? allocateZeroed(1, size)
                         : aligned_alloc(64, size);
      assert(way != 1 || isFilled(fresh, size, 0));
    }
    release(place.exchange(fill(fresh, size)));
  }
}

void checkThreadsAndForks() {
  std::vector<std::atomic<Block *>> shelf(2000);
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (unsigned seed = 1; seed <= 4; seed++)
    threads.emplace_back(shuffleBlocks, std::ref(shelf), seed);
  if (fork() == 0) {
    std::thread(shuffleBlocks, std::ref(shelf), 5).join();
    _exit(0);
  }
  for (std::thread &thread : threads)
    thread.join();
  int status = -1;
  assert(wait(&status) > 0 && status == 0);
}

void checkFailures() {
  errno = 0;
  assert(!allocate(TooMuch) && errno == ENOMEM);
  errno = 0;
  assert(!allocateZeroed(TooMuch + 2, 4) && errno == ENOMEM);
  Block *block = fill(allocate(40), 40);
  errno = 0;
  assert(!resize(block, TooMuch) && errno == ENOMEM);
  check(block, 40);
  assert(!resize(block, 0));
  assert(allocate(0) != allocate(0));
}

int handlerCalls = 0;

void checkNew() {
  assert(!operator new(TooMuch, std::nothrow));
  std::set_new_handler([] {
    if (++handlerCalls == 2)
      std::set_new_handler(nullptr);
  });
  try {
    release(operator new[](TooMuch));
    abort();
  } catch (const std::bad_alloc &) {
    assert(handlerCalls == 2);
  }
}

void checkLibraryBoundary() {
  char text[] = "a line that is longer than the block for it\n";
  FILE *file = fmemopen(text, strlen(text), "r");
  size_t room = 1;
  char *line = static_cast<char *>(allocate(room));
  assert(getline(&line, &room, file) > 0 && strcmp(line, text) == 0);
  release(line);
  release(realpath(".", nullptr));
  fclose(file);
  void *libc = dlopen("libc.so.6", RTLD_NOW);
  reinterpret_cast<void (*)(void *)>(dlsym(libc, "free"))(strdup(text));
}

} // namespace

int main() {
  checkFailures();
  checkNew();
  checkLibraryBoundary();
  checkThreadsAndForks();
}
