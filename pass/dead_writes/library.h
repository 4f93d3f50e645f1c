// What common library functions do to the program's memory. Any other may have read all of it.
//
// A model is a list of effects, which abi/trace_abi.h explains. An effect's operands are the
// arguments a to f, the result r and numbers, joined by * and + from left to right; those left out
// have all bits set. `format` stands for the reads that a constant printf format asks for.
#ifndef INSTR_DEAD_WRITES_LIBRARY_H
#define INSTR_DEAD_WRITES_LIBRARY_H

#include "abi/trace_abi.h"

#include <utility>

namespace instr {

constexpr std::pair<const char *, instr_effect> EffectNames[] = {
    {"read", INSTR_EFFECT_READ},
    {"write", INSTR_EFFECT_WRITE},
    {"string", INSTR_EFFECT_READ_STRING},
    {"write-string", INSTR_EFFECT_WRITE_STRING},
    {"number", INSTR_EFFECT_READ_NUMBER},
    {"compare", INSTR_EFFECT_COMPARE},
    {"search", INSTR_EFFECT_SEARCH},
    {"allocate", INSTR_EFFECT_ALLOCATE},
    {"allocate-at", INSTR_EFFECT_ALLOCATE_AT},
    {"map", INSTR_EFFECT_MAP},
    {"duplicate", INSTR_EFFECT_DUPLICATE},
    {"free", INSTR_EFFECT_FREE},
    {"lend", INSTR_EFFECT_LEND},
    {"stream", INSTR_EFFECT_STREAM},
    {"spawn", INSTR_EFFECT_SPAWN},
    {"wait", INSTR_EFFECT_WAIT}};

// Names, and their model.
constexpr std::pair<const char *, const char *> LibraryModels[] = {
    {"malloc valloc _Znwm _Znam _Znwj _Znaj _ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t "
     "_ZnwjRKSt9nothrow_t _ZnajRKSt9nothrow_t _ZnwmSt11align_val_t _ZnamSt11align_val_t "
     "_ZnwjSt11align_val_t _ZnajSt11align_val_t",
     "allocate r a"},
    {"calloc", "allocate r a*b"},
    {"aligned_alloc memalign", "allocate r b"},
    {"mmap mmap64", "map r b d"},
    {"posix_memalign", "allocate-at a c r"},
    {"realloc", "free a;allocate r b"},
    {"reallocarray", "free a;allocate r b*c"},
    {"strdup", "string a;duplicate r"},
    {"strndup", "string a b;duplicate r"},
    {"free munmap _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvj _ZdaPvj _ZdlPvSt11align_val_t "
     "_ZdaPvSt11align_val_t _ZdlPvmSt11align_val_t _ZdaPvmSt11align_val_t",
     "free a"},

    {"memcpy memmove mempcpy __memcpy_chk __memmove_chk", "read b c;write a c"},
    {"memset __memset_chk", "write a c"},
    {"bzero explicit_bzero", "write a b"},
    {"memcmp bcmp", "read a c;read b c"},
    {"memchr", "search a r c"},
    {"strchr strchrnul", "search a r"},
    {"strpbrk", "search a r;string b"},
    {"strstr", "search a r;string b;compare r b"},
    {"strspn strcspn", "read a r+1;string b"},
    {"strlen", "read a r+1"},
    {"strnlen", "string a b"},
    {"strrchr", "string a"},
    {"strcmp", "compare a b"},
    {"strncmp", "compare a b c"},
    {"strcasecmp strcoll", "string a;string b"},
    {"strcpy stpcpy __strcpy_chk __stpcpy_chk", "string b;write-string a"},
    {"strncpy __strncpy_chk", "string b c;write a c"},
    {"strcat __strcat_chk", "string a;string b"},
    {"atoi atol atoll atof strtol strtoll strtoul strtoull strtod strtof strtold __isoc23_strtol "
     "__isoc23_strtoll __isoc23_strtoul __isoc23_strtoull",
     "number a"},

    {"write pwrite pwrite64 send", "read b c;wait"},
    {"read pread pread64", "wait;write b r"},
    {"fwrite fwrite_unlocked", "read a b*c;stream"},
    {"fread fread_unlocked", "stream;write a b*r"},
    {"fgets", "stream;write-string r b"},
    {"puts fputs fputs_unlocked", "string a;stream"},
    {"putchar putc fputc getchar getc fgetc ungetc fflush fclose fseek ftell rewind feof ferror",
     "stream"},
    {"fopen fopen64", "string a;string b"},
    {"setvbuf setbuf setbuffer", "lend b"},
    {"fmemopen", "lend a;string c"},
    {"printf", "format a;stream"},
    {"fprintf dprintf __printf_chk", "format b;stream"},
    {"__fprintf_chk", "format c;stream"},
    {"sprintf", "format b;write a r+1"},
    {"snprintf", "format c;write-string a b"},
    {"__sprintf_chk", "format d;write a r+1"},
    {"__snprintf_chk", "format e;write-string a b"},

    // The sizes of these objects are glibc's on x86-64.
    {"pthread_create", "read b 56;spawn c"},
    {"pthread_join _ZNSt6thread4joinEv sched_yield usleep sleep", "wait"},
    {"pthread_mutex_lock pthread_mutex_trylock pthread_mutex_unlock", "read a 24;wait"},
    {"pthread_cond_signal pthread_cond_broadcast", "read a 48"},
    {"pthread_cond_wait", "read a 48;read b 24;wait"},
    {"pthread_barrier_wait", "read a 20;wait"},
    {"sem_wait sem_post", "read a 16;wait"},
    {"__cxa_guard_acquire __cxa_guard_release", "read a 8;wait"},

    {"rand srand random srandom drand48 lrand48 clock time clock_gettime gettimeofday getpid close "
     "toupper tolower localeconv _setjmp setjmp __sigsetjmp sqrt sqrtf cbrt pow powf exp expf exp2 "
     "log logf log2 log10 sin sinf cos cosf tan tanf asin acos atan atan2 atan2f sinh cosh tanh "
     "hypot fmod fmodf ldexp frexp modf",
     ""}};

} // namespace instr
#endif
