# find_package(instr). Paths start from this file, so the installed tree can move.
include(${CMAKE_CURRENT_LIST_DIR}/instrFunctions.cmake)

function(_instr_import_targets)
  get_filename_component(prefix "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" REALPATH)
  get_filename_component(prefix "${prefix}/../../.." ABSOLUTE)
  add_library(instr::runtime SHARED IMPORTED)
  add_library(instr::runtime_static STATIC IMPORTED)
  add_library(instr::feedback SHARED IMPORTED)
  add_library(instr::plugin MODULE IMPORTED)
  add_executable(instr::command IMPORTED)
  set_property(TARGET instr::runtime PROPERTY IMPORTED_LOCATION "${prefix}/lib/libinstr.so")
  set_property(TARGET instr::runtime_static PROPERTY IMPORTED_LOCATION "${prefix}/lib/libinstr.a")
  set_property(TARGET instr::feedback PROPERTY IMPORTED_LOCATION "${prefix}/lib/libfeedback.so")
  set_property(TARGET instr::plugin PROPERTY IMPORTED_LOCATION "${prefix}/lib/instr.so")
  set_property(TARGET instr::command PROPERTY IMPORTED_LOCATION "${prefix}/bin/instr")
  set_property(TARGET instr::runtime instr::runtime_static instr::feedback
               PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include")
endfunction()

if(NOT TARGET instr::plugin)
  _instr_import_targets()
endif()
