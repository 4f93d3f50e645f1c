add_library(instr_loader MODULE loader.c ccache.c passes.c)
set_target_properties(instr_loader PROPERTIES PREFIX "" OUTPUT_NAME instr C_VISIBILITY_PRESET hidden)
target_link_libraries(instr_loader PRIVATE feedback_static ${CMAKE_DL_LIBS})
target_link_options(instr_loader PRIVATE LINKER:--as-needed,--exclude-libs,ALL)

# ccache knows the plugin by this file's time, so it must change with the pass library.
add_dependencies(instr_loader instr_plugin instr_opt_plugin)
set_target_properties(instr_loader PROPERTIES LINK_DEPENDS $<TARGET_FILE:instr_plugin>)
install(TARGETS instr_loader LIBRARY DESTINATION lib)

add_library(instr_link_loader MODULE link_loader.c)
set_target_properties(instr_link_loader PROPERTIES
  PREFIX "" OUTPUT_NAME instr-link C_VISIBILITY_PRESET hidden)
target_link_libraries(instr_link_loader PRIVATE ${CMAKE_DL_LIBS})
install(TARGETS instr_link_loader LIBRARY DESTINATION lib)
