# ---- For projects that include this one ----

include(instrFunctions.cmake)
foreach(target runtime-shared runtime-static feedback_shared feedback_static)
  target_include_directories(${target} INTERFACE ${PROJECT_SOURCE_DIR}/include)
endforeach()
add_library(instr::runtime ALIAS runtime-shared)
add_library(instr::runtime_static ALIAS runtime-static)
add_library(instr::feedback ALIAS feedback_shared)
add_executable(instr::command ALIAS instr_command)
if(INSTR_PLUGIN)
  add_library(instr::plugin ALIAS instr_loader)
  add_library(instr::link_plugin ALIAS instr_link_loader)
  # Ninja starts on a target's objects before the libraries that it depends on are linked.
  add_custom_target(instr_plugin_ready)
  add_dependencies(instr_plugin_ready instr_loader instr_link_loader)
endif()

# ---- For projects that find the installed tree ----

include(CMakePackageConfigHelpers)
write_basic_package_version_file(instrConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES instrConfig.cmake instrFunctions.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/instrConfigVersion.cmake
        DESTINATION lib/cmake/instr)

foreach(name instr instr-feedback)
  configure_file(${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION lib/pkgconfig)
endforeach()

# ---- The manual and completion, both drawn from the command's own help ----

add_custom_command(OUTPUT instr.1
  COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/manual.sh $<TARGET_FILE:instr_command>
          ${CMAKE_CURRENT_SOURCE_DIR}/instr.1.in instr.1
  DEPENDS instr_command manual.sh instr.1.in VERBATIM)
add_custom_target(instr_manual ALL DEPENDS instr.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/instr.1 DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME instr)
install(FILES completion.zsh DESTINATION share/zsh/vendor-completions RENAME _instr)

# ---- The Debian package ----

if(PROJECT_IS_TOP_LEVEL AND INSTR_PLUGIN)
  get_target_property(major instr_plugin INSTR_LLVM_MAJOR)
  set(INSTR_MAINTAINER "instr" CACHE STRING "The Maintainer field of the Debian package")
  set(CPACK_GENERATOR DEB)
  # The dynamic loader and the linker both search /usr/lib, so neither needs a path.
  set(CPACK_PACKAGING_INSTALL_PREFIX /usr)
  set(CPACK_PACKAGE_CONTACT ${INSTR_MAINTAINER})
  set(CPACK_PACKAGE_DESCRIPTION
      "A Clang plugin that instruments a program and optimises it with the counts,\nits runtime, and the instr command.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${major}, lld-${major}")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS llvm-${major})
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
