find_package(ZLIB REQUIRED)
# xxHash is compiled in from its header, so that users of the library need not link it.
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(feedback_objects OBJECT
  arena.c bytes.c chunk_decode.c chunk_encode.c entry_list.c error.c file.c hash.c inputs.c
  lookup.c merged_file.c merged_read.c merged_write.c module_decode.c module_encode.c pack.c
  profile.c publish.c set.c store.c string_table.c summary.c table.c table_codec.c tally_build.c
  tally_read.c)
set_target_properties(feedback_objects PROPERTIES C_VISIBILITY_PRESET hidden)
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
