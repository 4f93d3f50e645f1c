# The runtime alone, for another processor. A CMake project has one C compiler, so
# runtime/CMakeLists.txt builds this as a project of its own.
cmake_minimum_required(VERSION 3.21)
project(instr_runtime VERSION ${INSTR_VERSION} LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${INSTR_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE INSTR_VERSION="${PROJECT_VERSION}")
include_directories(../../include)
add_subdirectory(.. runtime)
