# The fast paths become one bitcode file, which the plugin carries. It is made by the Clang of the
# LLVM that will read it.
find_program(fast_path_clang clang PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH NO_CACHE REQUIRED)
find_program(fast_path_link llvm-link PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH NO_CACHE REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
file(GLOB headers CONFIGURE_DEPENDS *.h)
list(TRANSFORM sources APPEND .bc OUTPUT_VARIABLE parts)
foreach(source part IN ZIP_LISTS sources parts)
  # Loops are unrolled and vectorised in the program, once their bounds are known.
  add_custom_command(OUTPUT ${part} DEPENDS ${source} ${headers} VERBATIM
    COMMAND ${fast_path_clang} --target=x86_64-linux-gnu -std=c11 -nostdlibinc -O2 -fPIC
            -fno-strict-aliasing -fno-stack-protector -fno-unroll-loops -fno-vectorize
            -fno-slp-vectorize -Wall -Wextra -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/${source}
            -o ${part})
endforeach()
add_custom_command(OUTPUT fast_paths.c DEPENDS ${parts} embed.cmake VERBATIM
  COMMAND ${fast_path_link} ${parts} -o fast_paths.bc
  COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake)

add_library(instr_fast_paths OBJECT ${CMAKE_CURRENT_BINARY_DIR}/fast_paths.c)
set_target_properties(instr_fast_paths PROPERTIES C_VISIBILITY_PRESET hidden UNITY_BUILD OFF)
