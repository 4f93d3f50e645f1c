find_package(LLVM REQUIRED CONFIG)
if(LLVM_VERSION_MAJOR LESS 19)
  message(FATAL_ERROR "instr needs LLVM 19 or later, but ${LLVM_DIR} is ${LLVM_PACKAGE_VERSION}. "
                      "Pass -DLLVM_DIR=$(llvm-config-22 --cmakedir).")
endif()

# Clang provides LLVM's symbols and its own when it loads the plugin.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(instr_plugin MODULE ${sources})
set_target_properties(instr_plugin PROPERTIES PREFIX "" OUTPUT_NAME instr
                      CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(instr_plugin SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_include_directories(instr_plugin PRIVATE ../feedback-format)
target_compile_options(instr_plugin PRIVATE -fno-exceptions
                       $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
target_link_libraries(instr_plugin PRIVATE feedback_static)
install(TARGETS instr_plugin LIBRARY DESTINATION lib)
