cmake_minimum_required(VERSION 3.21)
project(app C)

include(CheckCSourceRuns)
check_c_source_runs("int main(void) { return 0; }" PROGRAMS_RUN)
if(NOT PROGRAMS_RUN)
  message(FATAL_ERROR "cannot run programs")
endif()

add_library(work STATIC work.c)
add_executable(app main.c)
target_link_libraries(app work)

if(WITH_PACKAGE)
  find_package(instr 0.1 REQUIRED)
  instr_enable(work)
endif()
