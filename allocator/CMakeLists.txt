# The objects that the link step adds to a program that allocates often, or has a large heap; see
# docs/allocator.md.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  return()
endif()

# The objects go only into executables, which have no sanitizer. The compiler must not turn one
# allocation function into a call of another.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
add_compile_options(-Wall -Wextra $<$<BOOL:${INSTR_WERROR}>:-Werror> -O2 -g0 -fPIE -fno-lto -fno-plt
  -ftls-model=local-exec -fno-builtin-malloc -fno-builtin-calloc -ffunction-sections
  -fdata-sections -fasynchronous-unwind-tables -fcf-protection=full)
include_directories(${PROJECT_SOURCE_DIR}/feedback-format)
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)

add_library(allocator_parts OBJECT glibc_heap.c huge_pages.c large_blocks.c lookups.c next_allocator.c)

# Builds lib/`name`.o from the list `sources`. It exports the functions that follow.
function(add_allocator name sources)
  list(TRANSFORM ARGN PREPEND -Wl,-u, OUTPUT_VARIABLE roots)
  list(TRANSFORM ARGN PREPEND --keep-global-symbol= OUTPUT_VARIABLE exports)
  add_library(${name}-entries OBJECT ${sources})
  set(objects $<TARGET_OBJECTS:${name}-entries> $<TARGET_OBJECTS:allocator_parts>)
  set(whole ${PROJECT_BINARY_DIR}/lib/${name}.o)
  # One object with its inner names made local: they must not clash with the program's. That
  # spoils Clang's table of significant addresses, of which lld would warn.
  add_custom_command(OUTPUT ${whole}
    COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -Wl,--gc-sections ${roots} -o ${whole} ${objects}
    COMMAND ${CMAKE_OBJCOPY} -R .llvm_addrsig ${exports} ${whole}
    DEPENDS ${name}-entries allocator_parts ${objects}
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${name} ALL DEPENDS ${whole})
  install(FILES ${whole} DESTINATION lib)
endfunction()

set(c_functions malloc calloc realloc free malloc_usable_size __wrap_dlsym __wrap_dlvsym)
add_allocator(instr-huge-pages system_entries.c ${c_functions})

# Debian builds mimalloc only as a shared library, which the program would then need at run time.
# So it is compiled here, from the source of Debian's package.
set(INSTR_MIMALLOC "http://deb.debian.org/debian/pool/main/m/mimalloc/mimalloc_2.0.9+ds.orig.tar.xz"
    CACHE STRING "The URL or path of Debian's mimalloc source, or empty to do without")
set(checksum cbc9d207ff105ad1f0cb739c378076143a6452b8d0624309cea0abfb040e972b)
set(source ${CMAKE_CURRENT_BINARY_DIR}/mimalloc-2.0.9+ds)

if(NOT INSTR_MIMALLOC)
  return()
endif()
if(NOT EXISTS ${source}/src/static.c)
  set(archive ${CMAKE_CURRENT_BINARY_DIR}/mimalloc.tar.xz)
  string(REGEX REPLACE "^/" "file:///" url "${INSTR_MIMALLOC}")
  file(DOWNLOAD "${url}" ${archive} STATUS status INACTIVITY_TIMEOUT 20)
  list(GET status 1 cause)
  file(SHA256 ${archive} found)
  if(NOT found STREQUAL checksum)
    if(status MATCHES "^0;")
      set(cause "it has another checksum")
    endif()
    message(WARNING "Cannot use ${INSTR_MIMALLOC}: ${cause}. This instr will leave programs with "
                    "the system's allocator. Set INSTR_MIMALLOC to a copy of that file.")
    return()
  endif()
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${CMAKE_CURRENT_BINARY_DIR})
endif()

list(APPEND c_functions __instr_malloc_small)
add_allocator(instr-allocator "arena.c;entries.c" ${c_functions})
add_allocator(instr-allocator-cxx "arena.c;entries.c" ${c_functions} _Znwm _Znam _ZdlPv _ZdaPv _ZdlPvm
  _ZdaPvm __instr_new_small)
foreach(target instr-allocator-entries instr-allocator-cxx-entries)
  # mimalloc has a stand-in for std::get_new_handler, which must not replace the real one.
  target_compile_definitions(${target} PRIVATE NDEBUG MI_NO_GETENV MI_SKIP_COLLECT_ON_EXIT MI_STATIC_LIB
    _ZSt15get_new_handlerv=mi_no_new_handler)
  target_include_directories(${target} SYSTEM PRIVATE ${source}/include ${source}/src)
endforeach()
target_compile_definitions(instr-allocator-cxx-entries PRIVATE INSTR_WITH_OPERATOR_NEW)
install(FILES ${source}/LICENSE DESTINATION share/doc/instr RENAME mimalloc-licence)
