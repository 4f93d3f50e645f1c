/* Finds the calls that a thread is in, from the call frame information of instrumented functions.
 * abi/heap_abi.h says how that names their sites. */
#ifndef INSTR_RUNTIME_HEAP_CALL_STACK_H
#define INSTR_RUNTIME_HEAP_CALL_STACK_H

#include "core/image.h"

/* The registers of a function that is in a call. */
struct call_frame {
  uintptr_t return_address;
  uintptr_t stack_pointer;
  uintptr_t frame_pointer;
};

/* The frame of the current function's caller. */
#define FRAME_OF_CALLER()                                                                          \
  ((struct call_frame){arch_plain_address((uintptr_t)__builtin_return_address(0)),                 \
                       (uintptr_t)ARCH_CALLERS_STACK(),                                            \
                       *(const uintptr_t *)__builtin_frame_address(0)})

/* Returns the site that `frame` is in, and makes `frame` that of its caller. Returns 0 if the code
 * is not the image's or names no site. The stack is then not read, so only what the compiler said
 * of instrumented code is ever trusted. Takes no lock and makes no system call. */
uint32_t leave_frame(const struct image *image, struct call_frame *frame);

#endif
