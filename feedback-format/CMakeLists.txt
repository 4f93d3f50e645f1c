find_package(ZLIB REQUIRED)
# xxHash is compiled in from its header, so that users of the library need not link it.
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(feedback_objects OBJECT ${sources})
set_target_properties(feedback_objects PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(feedback_objects PRIVATE .)
target_include_directories(feedback_objects SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(feedback_objects PRIVATE ZLIB::ZLIB)
if(INSTR_SANITIZE MATCHES address)
  target_compile_definitions(feedback_objects PRIVATE FB_ARENA_UNPOOLED)
endif()

add_library(feedback_static STATIC $<TARGET_OBJECTS:feedback_objects>)
target_include_directories(feedback_static PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(feedback_static PUBLIC ZLIB::ZLIB)

add_library(feedback_shared SHARED $<TARGET_OBJECTS:feedback_objects>)
target_link_libraries(feedback_shared PRIVATE ZLIB::ZLIB)
target_link_options(feedback_shared PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/libfeedback.map)
set_target_properties(feedback_shared PROPERTIES
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/libfeedback.map)

set_target_properties(feedback_static feedback_shared PROPERTIES OUTPUT_NAME feedback)
install(TARGETS feedback_static feedback_shared DESTINATION lib)
