// Counts from before the first constructor are found even if the kernel says that their page is not
// in memory, as it does of a page in swap. A filter makes mincore give that answer.
// RUN: %{cc} %s -o %t %{shared} && %t && %{check}
#include "Inputs/test.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

// CHECK: {{^}}work invoke=7{{$}}
COUNTED(work);

static void early(void) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mincore, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  EXPECT(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  EXPECT(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) == 0);
  repeat(work, 7);
}

__attribute__((section(".preinit_array"), used)) static void (*preinit)(void) = early;

int main(void) {}
