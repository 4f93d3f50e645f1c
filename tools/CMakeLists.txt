find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
find_library(JANSSON_LIBRARY jansson REQUIRED)
find_path(IBERTY_INCLUDE_DIR libiberty/demangle.h REQUIRED)
find_library(IBERTY_LIBRARY iberty REQUIRED)

# The plugin's target has a claim to the name "instr" too.
add_executable(instr_command
  command.c dump.c dump_json.c dump_text.c json.c main.c merge.c records.c text.c)
set_target_properties(instr_command PROPERTIES OUTPUT_NAME instr)
target_include_directories(instr_command SYSTEM PRIVATE
  ${JANSSON_INCLUDE_DIR} ${IBERTY_INCLUDE_DIR})
target_link_libraries(instr_command PRIVATE feedback_static ${JANSSON_LIBRARY} ${IBERTY_LIBRARY})
install(TARGETS instr_command DESTINATION bin)
