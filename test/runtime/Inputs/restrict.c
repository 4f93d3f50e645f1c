/* restrict HOW PROGRAM...: runs a program as if its surroundings had one fault. The runtime makes
 * its own system calls, so the kernel has to give the errors. */
#include "test.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

/* Fails the call if the low half of its argument has all of `bits`. */
static void fail_call(unsigned call, unsigned argument, unsigned bits, unsigned error) {
  struct sock_filter code[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 4),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args) + 8 * argument),
      BPF_STMT(BPF_ALU | BPF_AND | BPF_K, bits),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, bits, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  struct sock_fprog filter = {sizeof code / sizeof *code, code};
  EXPECT(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  EXPECT(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
  /* Otherwise the runtime would avoid the call. */
  EXPECT(setenv("INSTR_TRUST_SECCOMP", "1", 1) == 0);
}

static void apply(const char *how) {
  if (strcmp(how, "no-shared-mappings") == 0) {
    fail_call(SYS_mmap, 3, MAP_SHARED, ENODEV);
  } else if (strcmp(how, "no-fallocate") == 0) {
    fail_call(SYS_fallocate, 0, 0, EOPNOTSUPP);
  } else if (strcmp(how, "no-block-locks") == 0) {
    fail_call(SYS_fcntl, 1, F_OFD_SETLK, EINVAL);
  } else if (strcmp(how, "no-madvise") == 0) {
    fail_call(SYS_madvise, 0, 0, EINVAL);
  } else if (strcmp(how, "no-space") == 0) {
    fail_call(SYS_fallocate, 0, 0, ENOSPC);
    fail_call(SYS_pwrite64, 0, 0, ENOSPC);
  } else if (strcmp(how, "small-files") == 0) {
    EXPECT(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000}) == 0);
  } else if (strcmp(how, "obey-permissions") == 0) {
    EXPECT(geteuid() != 0 || prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0) == 0);
  } else if (strcmp(how, "broken-stderr") == 0) {
    int ends[2] = {-1, -1};
    EXPECT(pipe(ends) == 0 && close(ends[0]) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
  } else {
    /* The kernel treats the exec as it does that of a setuid file. */
    EXPECT(strcmp(how, "setuid") == 0 && setreuid(65534, 0) == 0);
  }
}

int main(int argc, char **argv) {
  EXPECT(argc > 2);
  apply(argv[1]);
  execv(argv[2], argv + 2);
  return 127;
}
