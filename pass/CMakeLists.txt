option(INSTR_UNITY "Compile the plugin as two files: faster from scratch, slower after an edit" ON)
option(INSTR_UNTESTED_LLVM "Accept an LLVM major that instr is not tested with" OFF)

# Left to itself, CMake would take the distribution's default LLVM, which may be too old.
if(NOT LLVM_DIR)
  set(names llvm-config-22 llvm-config-19 llvm-config)
  if(CMAKE_C_COMPILER_ID STREQUAL "Clang" AND CMAKE_C_COMPILER_VERSION MATCHES "^(19|22)\\.")
    string(REGEX MATCH "^[0-9]+" major ${CMAKE_C_COMPILER_VERSION})
    list(PREPEND names llvm-config-${major})
  endif()
  find_program(INSTR_LLVM_CONFIG NAMES ${names})
  if(INSTR_LLVM_CONFIG)
    execute_process(COMMAND ${INSTR_LLVM_CONFIG} --cmakedir
                    OUTPUT_VARIABLE llvm_hint OUTPUT_STRIP_TRAILING_WHITESPACE)
  endif()
endif()
find_package(LLVM REQUIRED CONFIG HINTS ${llvm_hint})
if(NOT LLVM_VERSION_MAJOR MATCHES "^(19|22)$" AND NOT INSTR_UNTESTED_LLVM)
  message(FATAL_ERROR "instr is tested with LLVM 19 and 22, but ${LLVM_DIR} is "
                      "${LLVM_PACKAGE_VERSION}. Pass -DLLVM_DIR=$(llvm-config-22 --cmakedir), or "
                      "-DINSTR_UNTESTED_LLVM=ON to try it all the same.")
endif()

# The host provides LLVM's symbols and Clang's when it loads the plugin.
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS})
include_directories(. ../feedback-format)
add_compile_options(-fno-exceptions $<$<NOT:$<CONFIG:Debug>>:-O2>
                    $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^19\\.")
  # It warns of what libstdc++ 12 itself calls in std::stable_sort.
  add_compile_options(-Wno-deprecated-declarations)
endif()
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# Most of a file's time goes on LLVM's headers.
set(CMAKE_UNITY_BUILD ${INSTR_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# Only these use Clang's headers.
file(GLOB front_end CONFIGURE_DEPENDS ast/*.cpp plugin/clang_plugin.cpp)
file(GLOB_RECURSE passes CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM passes ${front_end})
add_library(instr_front_end OBJECT ${front_end})
add_library(instr_passes OBJECT ${passes})
add_subdirectory(library)

# opt has none of Clang's symbols, and cannot load libclang-cpp, whose options clash with its own.
# So it gets a library without the front end.
function(add_pass_library target name)
  add_library(${target} MODULE)
  target_link_libraries(${target} PRIVATE ${ARGN} instr_fast_paths feedback_static)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name}-${LLVM_VERSION_MAJOR}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/instr
    INSTR_LLVM_MAJOR ${LLVM_VERSION_MAJOR})
  install(TARGETS ${target} LIBRARY DESTINATION lib/instr)
endfunction()

add_pass_library(instr_plugin pass instr_passes instr_front_end)
add_pass_library(instr_opt_plugin opt instr_passes)
