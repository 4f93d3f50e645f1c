# LLVM takes long to load, so the command opens this module only when it has remarks to read.
find_package(LLVM REQUIRED CONFIG)
add_library(instr_remarks MODULE reader.c)
target_include_directories(instr_remarks PRIVATE ..)
target_include_directories(instr_remarks SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(instr_remarks PRIVATE $<IF:$<TARGET_EXISTS:LLVM>,LLVM,Remarks>)
set_target_properties(instr_remarks PROPERTIES PREFIX "" OUTPUT_NAME remarks
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/instr INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(instr_command instr_remarks)
install(TARGETS instr_remarks LIBRARY DESTINATION lib/instr)
