# libFuzzer needs Clang, whichever compiler builds the product, so the reader is compiled again
# here. Only `--target fuzzers` and ctest do that.
get_filename_component(llvm_folder "${LLVM_DIR}" REALPATH)
find_program(FUZZ_CLANG NAMES clang clang-22 HINTS ${llvm_folder}/../../../bin NAMES_PER_DIR)
if(NOT FUZZ_CLANG)
  if(INSTR_REQUIRE_TESTS)
    message(FATAL_ERROR "The fuzzers need Clang")
  endif()
  message(STATUS "The fuzzers need Clang: left out")
  return()
endif()

set(reader ${PROJECT_SOURCE_DIR}/feedback-format)
set(unit ${PROJECT_SOURCE_DIR}/test/unit)
set(flags -std=c11 -O1 -gline-tables-only -D_GNU_SOURCE -DFB_ARENA_UNPOOLED
    -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
    -I${PROJECT_SOURCE_DIR}/include -I${reader} -idirafter ${XXHASH_INCLUDE_DIR})

function(compile_for_fuzzing objects)
  foreach(source ${ARGN})
    string(REGEX MATCH "[^/]+/[^/]+$" name ${source})
    string(MAKE_C_IDENTIFIER ${name} name)
    add_custom_command(OUTPUT ${name}.o
      COMMAND ${FUZZ_CLANG} ${flags} -MD -MF ${name}.d -c ${source} -o ${name}.o
      DEPENDS ${source} DEPFILE ${name}.d VERBATIM)
    list(APPEND outputs ${name}.o)
  endforeach()
  set(${objects} ${outputs} PARENT_SCOPE)
endfunction()

get_target_property(sources feedback_objects SOURCES)
compile_for_fuzzing(common ${sources} ${unit}/forge.c ${unit}/invariants.c
                    ${CMAKE_CURRENT_SOURCE_DIR}/exercise.c ${CMAKE_CURRENT_SOURCE_DIR}/runs.c)

foreach(writer write_seeds write_run_seeds)
  add_executable(${writer} EXCLUDE_FROM_ALL ${writer}.c)
  target_link_libraries(${writer} PRIVATE feedback_fixtures)
  set_target_properties(${writer} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

target_compile_definitions(write_seeds PRIVATE
  RELEASED_TALLY="${PROJECT_SOURCE_DIR}/test/tools/Inputs/released/tally.instr")

foreach(form lean merged open64 tally trace dead)
  list(APPEND programs fuzz_${form})
  list(APPEND corpora corpus/${form})
  compile_for_fuzzing(own ${CMAKE_CURRENT_SOURCE_DIR}/fuzz_${form}.c)
  add_custom_command(OUTPUT fuzz_${form}
    COMMAND ${FUZZ_CLANG} -fsanitize=fuzzer,address,undefined ${own} ${common} -lz -o fuzz_${form}
    DEPENDS ${own} ${common} VERBATIM)
  add_test(NAME fuzz-${form}
           COMMAND ${CMAKE_CURRENT_BINARY_DIR}/fuzz_${form} -seed=1 -runs=4000 -malloc_limit_mb=256
                   -verbosity=0 corpus/${form})
  set_tests_properties(fuzz-${form} PROPERTIES FIXTURES_REQUIRED fuzzers LABELS fuzz)
endforeach()

# A fresh corpus makes each seeded run the same.
add_custom_target(fuzzers
  COMMAND ${CMAKE_COMMAND} -E rm -rf corpus
  COMMAND ${CMAKE_COMMAND} -E make_directory ${corpora}
  COMMAND write_seeds corpus
  COMMAND write_run_seeds corpus
  DEPENDS ${programs} write_seeds write_run_seeds VERBATIM)
add_test(NAME fuzz-build COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target fuzzers)
set_tests_properties(fuzz-build PROPERTIES FIXTURES_SETUP fuzzers LABELS fuzz)
