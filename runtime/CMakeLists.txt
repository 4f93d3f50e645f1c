file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
# These are compiled differently for libinstr.so and for libinstr.a.
set(variant_sources core/interpose.c os/tls_pool.c)
list(FILTER sources EXCLUDE REGEX "/(interpose|tls_pool)\\.c$")

# The runtime goes into programs that have no sanitizer library, so its checks can only trap.
set_directory_properties(PROPERTIES LINK_OPTIONS "")
if(INSTR_SANITIZE)
  add_compile_options(-fno-sanitize=all -fsanitize=undefined -fsanitize-undefined-trap-on-error)
  # core/interpose.c defines libc's functions with machine words for their parameters.
  add_compile_options($<$<C_COMPILER_ID:Clang>:-fno-sanitize=function>)
endif()

# It runs before there is a stack canary, and the program may have its own memcpy.
add_compile_options(-O2 -ffreestanding -fno-stack-protector -fno-lto -fvisibility=hidden
  -fno-plt -fasynchronous-unwind-tables -U_FORTIFY_SOURCE)
add_compile_definitions(_FILE_OFFSET_BITS=64)
# Instrumented code keeps its vector registers across calls to these; see abi/counters_abi.h.
set_source_files_properties(storage/constants.c storage/sample.c storage/value_tables.c
  PROPERTIES COMPILE_OPTIONS -mgeneral-regs-only)
# Every run has to fault in the pages that start-up touches. So code that is seldom run is kept
# small, and libinstr.so has one segment for its code and constants.
set_source_files_properties(core/interpose.c os/minimal_calls.c PROPERTIES COMPILE_OPTIONS -Os)
include_directories(${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/feedback-format)

# Builds libinstr.so and libinstr.a into `folder`. Further arguments select the machine.
function(add_runtime name folder)
  add_library(${name}-objects OBJECT ${sources})
  add_library(${name}-static-objects OBJECT ${variant_sources})
  # GNU ld cannot relax the i386 call to ___tls_get_addr that Clang makes without a PLT.
  target_compile_options(${name}-static-objects PRIVATE -fplt)
  set(objects $<TARGET_OBJECTS:${name}-objects> $<TARGET_OBJECTS:${name}-static-objects>)

  # One object with its inner names made local: they must not clash with the program's.
  set(whole ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  add_custom_command(OUTPUT ${whole}
    COMMAND ${CMAKE_C_COMPILER} ${ARGN} -r -nostdlib -o ${whole} ${objects}
    COMMAND ${CMAKE_OBJCOPY} --wildcard -G "__instr_*" -G "__*profile_*" -G "instr_*" -G "__x86.*"
            -G syscall -G prctl ${whole}
    DEPENDS ${name}-objects ${name}-static-objects ${objects}
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(${name}-static STATIC ${whole})

  # Lazy binding would run the loader on a thread's last bytes of stack. The library stays loaded
  # because it remembers the shards of images that were closed.
  add_library(${name}-shared SHARED $<TARGET_OBJECTS:${name}-objects> ${variant_sources})
  target_compile_definitions(${name}-shared PRIVATE INSTR_SHARED_RUNTIME)
  target_link_options(${name}-shared PRIVATE ${ARGN} LINKER:-z,now,-z,nodelete,-z,defs,-z,noseparate-code)

  # Where libc comes first, a call that was linked without a version would get its oldest function.
  # These are the ones in core/interpose.c for which that differs from the current one.
  set(versions "GLIBC_2.15 { posix_spawn; posix_spawnp; };")
  if("-m32" IN_LIST ARGN)
    string(APPEND versions " GLIBC_2.1 { popen; };")
  endif()
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "${versions}\n")
  target_link_options(${name}-shared PRIVATE LINKER:--version-script=${script})

  foreach(part objects static-objects shared)
    target_compile_options(${name}-${part} PRIVATE ${ARGN})
  endforeach()
  set_target_properties(${name}-static ${name}-shared PROPERTIES
    OUTPUT_NAME instr
    LINKER_LANGUAGE C
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  install(TARGETS ${name}-static ${name}-shared DESTINATION ${folder})
endfunction()

add_runtime(runtime lib)

include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_FLAGS -m32)
check_c_source_compiles("#include <errno.h>\nint main(void) { return errno; }" INSTR_HAVE_M32)
if(INSTR_HAVE_M32)
  add_runtime(runtime32 lib32 -m32)
endif()
