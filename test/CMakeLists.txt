# Each group of tests is left out when its tools are missing, so that the product still builds.
option(INSTR_REQUIRE_TESTS "Fail, instead of leaving tests out, when a test tool is missing" OFF)
set(INSTR_TEST_PLUGIN "" CACHE FILEPATH "An instr.so to test with when INSTR_PLUGIN is off")

foreach(folder unit fuzz)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

# LLVM_DIR is <root>/lib/cmake/llvm. Loading the package would cost seconds for one path.
get_filename_component(llvm_root "${LLVM_DIR}" REALPATH)
get_filename_component(llvm_root "${llvm_root}/../../.." ABSOLUTE)
find_package(Python3 COMPONENTS Interpreter QUIET)
find_file(lit NAMES lit.py lit PATHS ${llvm_root}/bin ${llvm_root}/build/utils/lit
          NO_DEFAULT_PATH NO_CACHE)
if(NOT LLVM_DIR OR NOT Python3_FOUND OR NOT lit OR NOT EXISTS ${llvm_root}/bin/FileCheck)
  set(missing "The lit tests need LLVM_DIR, Python 3, and that LLVM's lit and FileCheck")
  if(INSTR_REQUIRE_TESTS)
    message(FATAL_ERROR ${missing})
  endif()
  message(STATUS "${missing}: left out")
  return()
endif()

if(INSTR_PLUGIN)
  set(plugin ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/instr.so)
elseif(INSTR_TEST_PLUGIN)
  set(plugin ${INSTR_TEST_PLUGIN})
  # That is where `instr cc` looks.
  file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  file(CREATE_LINK ${plugin} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/instr.so SYMBOLIC)
  string(REGEX REPLACE "\\.so$" "-link.so" link_plugin ${plugin})
  file(CREATE_LINK ${link_plugin} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/instr-link.so SYMBOLIC)
  cmake_path(REPLACE_FILENAME plugin instr OUTPUT_VARIABLE modules)
  file(CREATE_LINK ${modules} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/instr SYMBOLIC)
else()
  message(STATUS "The lit tests need INSTR_PLUGIN or INSTR_TEST_PLUGIN: left out")
  return()
endif()

file(GLOB lit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.test */*.c */*.cpp)
list(TRANSFORM lit_tests REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
list(REMOVE_ITEM folders bench fuzz support unit) # As in config.excludes of lit.cfg.py.
foreach(folder ${folders})
  add_test(NAME lit-${folder}
           COMMAND ${Python3_EXECUTABLE} ${lit} --verbose --succinct --no-progress-bar
                   --param prefix=${PROJECT_BINARY_DIR}
                   --param plugin=${plugin}
                   --param llvm=${llvm_root}/bin
                   --param sanitize=${INSTR_SANITIZE}
                   --param output=${CMAKE_CURRENT_BINARY_DIR}/lit
                   ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set_tests_properties(lit-${folder} PROPERTIES LABELS lit TIMEOUT 1200)
endforeach()
