find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
find_library(JANSSON_LIBRARY jansson REQUIRED)
find_path(IBERTY_INCLUDE_DIR libiberty/demangle.h REQUIRED)
find_library(IBERTY_LIBRARY iberty REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(instr_command ${sources})
set_target_properties(instr_command PROPERTIES OUTPUT_NAME instr)
target_include_directories(instr_command SYSTEM PRIVATE
  ${JANSSON_INCLUDE_DIR} ${IBERTY_INCLUDE_DIR})
target_link_libraries(instr_command PRIVATE feedback_static ${JANSSON_LIBRARY} ${IBERTY_LIBRARY})
install(TARGETS instr_command DESTINATION bin)
