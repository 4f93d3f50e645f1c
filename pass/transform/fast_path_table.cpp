#include "transform/fast_path_table.h"

#include <llvm/ADT/STLExtras.h>

using namespace llvm;

namespace instr {
namespace {

#define STD_STRING "St7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE"

constexpr LibraryFastPath FastPaths[] = {
    {"__errno_location", "errno_location", 4},
    {"__ctype_b_loc", "ctype_b_loc", 4},
    {"__ctype_tolower_loc", "ctype_tolower_loc", 4},
    {"__ctype_toupper_loc", "ctype_toupper_loc", 4},
    {"isalnum", "isalnum", 4},
    {"isalpha", "isalpha", 4},
    {"isblank", "isblank", 4},
    {"iscntrl", "iscntrl", 4},
    {"isgraph", "isgraph", 4},
    {"islower", "islower", 4},
    {"isprint", "isprint", 4},
    {"ispunct", "ispunct", 4},
    {"isspace", "isspace", 4},
    {"isupper", "isupper", 4},
    {"isxdigit", "isxdigit", 4},
    {"tolower", "tolower", 4},
    {"toupper", "toupper", 4},
    {"mbrtowc", "mbrtowc", 32},
    {"wcrtomb", "wcrtomb", 32},

    {"memcpy", "memmove", 2},
    {"memmove", "memmove", 2},
    {"strcmp", "strcmp", 2, LibraryFastPath::SignOnly},
    {"strncmp", "strncmp", 2, LibraryFastPath::SignOnly},
    {"memcmp", "memcmp", 2, LibraryFastPath::SignOnly},
    {"bcmp", "memcmp", 2, LibraryFastPath::SignOnly},

    {"getc", "getc", 8},
    {"fgetc", "getc", 8},
    {"ungetc", "ungetc", 8},
    {"putc", "putc", 8},
    {"fputc", "putc", 8},
    {"fwrite", "fwrite", 32},
    {"fputs", "fputs", 32},
    {"printf", "printf", 256},
    {"fprintf", "fprintf", 256},
    {"sprintf", "sprintf", 256},
    {"snprintf", "snprintf", 256},
    {"vfprintf", "vfprintf", 256},
    {"vsnprintf", "vsnprintf", 256},
    {"__printf_chk", "printf_chk", 256},
    {"__fprintf_chk", "fprintf_chk", 256},
    {"__sprintf_chk", "sprintf_chk", 256},
    {"__snprintf_chk", "snprintf_chk", 256},

    {"strtol", "strtol", 32},
    {"strtoll", "strtol", 32},
    {"strtoul", "strtol", 32},
    {"strtoull", "strtol", 32},
    {"__isoc23_strtol", "strtol", 32},
    {"__isoc23_strtoll", "strtol", 32},
    {"__isoc23_strtoul", "strtol", 32},
    {"__isoc23_strtoull", "strtol", 32},
    {"atoi", "atoi", 32},
    {"strtod", "strtod", 128},
    {"atof", "atof", 128},

    {"qsort", "qsort", 8, LibraryFastPath::Comparator},

    {"lrint", "lrint", 4},
    {"lrintf", "lrintf", 4},
    {"llrint", "lrint", 4},
    {"llrintf", "lrintf", 4},

    {"pthread_rwlock_rdlock", "rwlock_rdlock", 16},
    {"pthread_rwlock_unlock", "rwlock_unlock", 16},

    {"__dynamic_cast", "dynamic_cast", 64},
    {"_ZNK" STD_STRING "7compareERKS4_", "string_compare", 16, LibraryFastPath::SignOnly},
    {"_ZNK" STD_STRING "7compareEPKc", "string_compare_text", 16, LibraryFastPath::SignOnly},
    {"_ZNK" STD_STRING "7compareEmmRKS4_", "string_compare_part", 16, LibraryFastPath::SignOnly},
    {"_ZNK" STD_STRING "7compareEmmPKc", "string_compare_part_text", 16, LibraryFastPath::SignOnly},
    {"_ZNK" STD_STRING "17find_first_not_ofEPKcmm", "string_find_first_not_of", 16,
     LibraryFastPath::ConstantText},
    {"_ZN" STD_STRING "9_M_appendEPKcm", "string_append", 8},
    {"_ZN" STD_STRING "9_M_assignERKS4_", "string_assign", 8},
    {"_ZN" STD_STRING "10_M_replaceEmmPKcm", "string_replace", 8},
    {"_ZN" STD_STRING "14_M_replace_auxEmmmc", "string_fill", 8},
    {"_ZNSi4peekEv", "istream_peek", 16},
    {"_ZNSi3getEv", "istream_get", 16},
    {"_ZNSi3getERc", "istream_get_into", 16},
    {"_ZNSo3putEc", "ostream_put", 16},
    {"_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base", "tree_increment", 4},
    {"_ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base", "tree_increment", 4},
};

#undef STD_STRING

} // namespace

const LibraryFastPath *fastPathOf(StringRef symbol) {
  const auto *found =
      find_if(FastPaths, [&](const LibraryFastPath &row) { return row.symbol == symbol; });
  return found == std::end(FastPaths) ? nullptr : found;
}

} // namespace instr
