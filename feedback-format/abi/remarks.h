/* What the plugin, the link step and the report agree on for LLVM's remark files. */
#ifndef INSTR_ABI_REMARKS_H
#define INSTR_ABI_REMARKS_H

/* The passes whose remarks the report shows, as LLVM's filter takes them. */
#define INSTR_REMARK_PASSES "^(instr|inline|loop-vectorize|pgo-icall-prom)$"

/* These are Clang's names for the files of a compilation and of a link. ThinLTO adds to the
 * second. */
#define INSTR_COMPILE_REMARKS ".opt.yaml"
#define INSTR_LINK_REMARKS ".opt.ld.yaml"

/* A compilation emits a remark of this name as it saves its IR for the link. Its later remarks are
 * about machine code that a link with LTO discards. */
#define INSTR_SAVED_IR_REMARK "SavedIR"

/* One of instr's remarks may end with an argument of this key, which says how often the changed
 * code ran. */
#define INSTR_REMARK_TIMES "Times"

#endif
