file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
# These are compiled differently for libinstr.so and for libinstr.a.
set(variant_sources core/interpose.c os/tls_pool.c)
list(FILTER sources EXCLUDE REGEX "/(interpose|tls_pool)\\.c$")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  # The plugin refuses traces and dead writes there.
  list(FILTER sources EXCLUDE REGEX "/runtime/(trace|dead_writes)/[^/]*$")
  # Atomic operations would call libgcc. Without landing pads, the runtime would turn off branch
  # protection for the programs that it is linked into.
  add_compile_options(-mno-outline-atomics -mbranch-protection=bti)
endif()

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
include_directories(${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/../feedback-format)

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

# The command that makes one object of the runtime does not get the target from CMake.
if(CMAKE_C_COMPILER_ID STREQUAL "Clang" AND CMAKE_C_COMPILER_TARGET)
  set(target --target=${CMAKE_C_COMPILER_TARGET})
endif()
add_runtime(runtime lib ${target})
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  return()
endif()

include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_FLAGS -m32)
check_c_source_compiles("#include <errno.h>\nint main(void) { return errno; }" INSTR_HAVE_M32)
if(INSTR_HAVE_M32)
  add_runtime(runtime32 lib32 -m32)
endif()

# ---- The runtime for AArch64, if Clang can link for that ----

option(INSTR_AARCH64 "Build the runtime for AArch64 too, if the cross tools are installed"
       ${PROJECT_IS_TOP_LEVEL})
if(NOT INSTR_AARCH64 OR INSTR_SANITIZE)
  return()
endif()
set(triple aarch64-linux-gnu)
find_program(INSTR_CROSS_CLANG NAMES clang-22 clang-19)
set(trial ${CMAKE_CURRENT_BINARY_DIR}/trial)
file(WRITE ${trial}.c "#include <errno.h>\nint main(void) { return errno; }\n")
execute_process(COMMAND ${INSTR_CROSS_CLANG} --target=${triple} ${trial}.c -o ${trial}
                RESULT_VARIABLE failure OUTPUT_QUIET ERROR_QUIET)
if(failure)
  message(STATUS "Clang cannot link for ${triple}: the runtime for it is left out")
  return()
endif()

include(ExternalProject)
set(built ${CMAKE_CURRENT_BINARY_DIR}/${triple})
set(libraries ${built}/lib/libinstr.so ${built}/lib/libinstr.a)
# The flags are emptied because those in the environment are meant for this machine's processor.
ExternalProject_Add(runtime-aarch64
  SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/cross
  BINARY_DIR ${built}
  CMAKE_ARGS --log-level=WARNING -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64
             -DCMAKE_C_COMPILER=${INSTR_CROSS_CLANG} -DCMAKE_C_COMPILER_TARGET=${triple}
             -DCMAKE_C_FLAGS= -DCMAKE_EXE_LINKER_FLAGS= -DCMAKE_SHARED_LINKER_FLAGS=
             -DINSTR_VERSION=${PROJECT_VERSION} -DINSTR_WERROR=${INSTR_WERROR}
  BUILD_ALWAYS ON
  INSTALL_COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/lib/${triple}
          COMMAND ${CMAKE_COMMAND} -E copy_if_different ${libraries}
                  ${PROJECT_BINARY_DIR}/lib/${triple})
install(FILES ${built}/lib/libinstr.a DESTINATION lib/${triple})
# With the shared library, the Debian package would depend on AArch64's libc.
install(CODE "if(NOT \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\" MATCHES /_CPack_Packages/)
  file(INSTALL \"${built}/lib/libinstr.so\" DESTINATION \"\${CMAKE_INSTALL_PREFIX}/lib/${triple}\")
endif()")
