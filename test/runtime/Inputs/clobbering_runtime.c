// Wraps two entry points of the runtime, for the linker's --wrap. Each then overwrites the registers
// that a callee may.
#include <stdint.h>
#include <stdlib.h>

void __real___instr_enter(void *stamp, void *image);
void __real___instr_attach(void *image);

_Atomic int clobbering_enters, clobbering_attaches;

static void clobber(const void *frame) {
  if ((uintptr_t)frame % 16 != 0)
    abort();
  __asm__ volatile(".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
                   "pcmpeqd %%xmm\\n, %%xmm\\n\n"
                   ".endr\n"
                   ".irp name, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n"
                   "movq $-1, %%\\name\n"
                   ".endr"
                   :
                   :
                   : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11");
}

void __wrap___instr_enter(void *stamp, void *image) {
  __real___instr_enter(stamp, image);
  clobbering_enters++;
  clobber(__builtin_frame_address(0));
}

void __wrap___instr_attach(void *image) {
  __real___instr_attach(image);
  clobbering_attaches++;
  clobber(__builtin_frame_address(0));
}
