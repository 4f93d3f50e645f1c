/* How a build with Clang's -fprofile-generate gets files with the names that it expects. */
#ifndef INSTR_ABI_PROFILE_FILES_H
#define INSTR_ABI_PROFILE_FILES_H

/* After this, the value of create= is no folder, but a default for LLVM_PROFILE_FILE. */
#define INSTR_PATTERN_PREFIX "profile-file:"

/* A file holds the counts of one image. If NAME.EXT is taken, others use NAME.instr-HASH.EXT. */
#define INSTR_SIBLING_MARK ".instr-"

/* Such builds name the files of training with the first suffix, and their sum with the second. */
#define INSTR_RAW_SUFFIX ".profraw"
#define INSTR_SUM_SUFFIX ".profdata"

#endif
