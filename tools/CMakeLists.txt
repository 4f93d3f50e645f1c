find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
find_library(JANSSON_LIBRARY jansson REQUIRED)
find_path(IBERTY_INCLUDE_DIR libiberty/demangle.h REQUIRED)
find_library(IBERTY_LIBRARY iberty REQUIRED)
find_path(ELF_INCLUDE_DIR gelf.h REQUIRED)
find_library(ELF_LIBRARY elf REQUIRED)

include_directories(. ..)
include_directories(SYSTEM ${JANSSON_INCLUDE_DIR} ${IBERTY_INCLUDE_DIR} ${ELF_INCLUDE_DIR})

# What the command and the link step share.
file(GLOB shared_sources CONFIGURE_DEPENDS support/*.c
     driver/cc_arguments.c driver/cc_link_inputs.c driver/cc_log.c
     driver/cc_toolchain.c driver/object_*.c)
add_library(instr_tools STATIC ${shared_sources} ../loader/passes.c)
set_target_properties(instr_tools PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(instr_tools PUBLIC
  feedback_static ${JANSSON_LIBRARY} ${IBERTY_LIBRARY} ${ELF_LIBRARY} m)

file(GLOB link_sources CONFIGURE_DEPENDS link/*.c)
add_executable(instr_link ${link_sources})
set_target_properties(instr_link PROPERTIES
  OUTPUT_NAME instr-ld RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_link_libraries(instr_link PRIVATE instr_tools)
install(TARGETS instr_link DESTINATION lib)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${shared_sources} ${link_sources})
list(FILTER sources EXCLUDE REGEX "/remarks/[^/]*$")
add_executable(instr_command ${sources})
set_target_properties(instr_command PROPERTIES OUTPUT_NAME instr)
target_link_libraries(instr_command PRIVATE instr_tools)

# The report's page is two strings in the command, one on each side of the data. Scripts are joined
# in order of name, and nothing in them runs until the last part of the page calls start().
file(GLOB scripts CONFIGURE_DEPENDS report/page/*.js)
function(embed_in_report name)
  set(joined ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${joined} COMMAND ${CMAKE_COMMAND} -E cat ${ARGN} > ${joined}
    DEPENDS ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
  target_sources(instr_command PRIVATE ${joined})
  set_property(SOURCE report/report.c APPEND PROPERTY OBJECT_DEPENDS ${joined})
endfunction()
embed_in_report(report_start.html report/page/head.html report/page/style.css report/page/body.html)
embed_in_report(report_end.html report/page/script.html ${scripts} report/page/end.html)
set_property(SOURCE report/report.c PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

install(TARGETS instr_command DESTINATION bin)
