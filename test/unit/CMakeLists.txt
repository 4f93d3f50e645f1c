# What the unit tests and the fuzzers share: ways to make files, and to check what was read.
add_library(feedback_fixtures STATIC EXCLUDE_FROM_ALL
  forge.c invariants.c random_module.c sample.c)
target_include_directories(feedback_fixtures PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(feedback_fixtures PUBLIC feedback_static)

find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
  if(INSTR_REQUIRE_TESTS)
    message(FATAL_ERROR "The unit tests need cmocka")
  endif()
  message(STATUS "The unit tests need cmocka: left out")
  return()
endif()

add_library(unit_support STATIC support.c)
target_include_directories(unit_support SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR})
target_link_libraries(unit_support PUBLIC feedback_fixtures ${CMOCKA_LIBRARY})

foreach(name inputs merged open64 properties resources tally)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE unit_support)
  set_target_properties(test_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME unit-${name} COMMAND test_${name})
  set_tests_properties(unit-${name} PROPERTIES LABELS unit)
endforeach()

target_compile_definitions(test_merged PRIVATE
  STORED_FILE="${CMAKE_CURRENT_SOURCE_DIR}/version3.instr")
target_link_options(test_resources PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray,--wrap=pread)
