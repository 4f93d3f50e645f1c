/* Instrumented code refers to this symbol, so that a link without the runtime says what to add. */
#include "abi/link_hint.h"
#include "os/machine.h"

__asm__(".pushsection .text\n"
        ".globl \"" INSTR_LINK_HINT "\"\n"
        ".type \"" INSTR_LINK_HINT "\", @function\n"
        "\"" INSTR_LINK_HINT "\": " ARCH_RETURN "\n"
        ".popsection");
