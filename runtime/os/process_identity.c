#include "os/process_identity.h"

#include "os/sys.h"

void owner_identify(struct owner *self) {
  long pid = SYS(getpid);
  self->pid = pid > 0 ? (uint64_t)pid : 0;
  /* A child in a chroot has no /proc. It keeps its parent's value, which is very likely right. */
  struct stat status;
  if (sys_stat(AT_FDCWD, "/proc/self/ns/pid", &status) == 0)
    self->pid_namespace = status.st_ino;
}

bool owner_is_self(const struct owner *owner, const struct owner *self) {
  return owner->pid == self->pid && owner->pid_namespace == self->pid_namespace &&
         owner->nonce == self->nonce;
}

bool owner_is_alive(const struct owner *owner, const struct owner *self) {
  if (owner->pid == 0 || owner->pid > INT32_MAX)
    return false;
  bool related = owner->nonce == self->nonce;
  /* Processes with the same nonce were forked from one program. They may share an open file
   * description, whose locks do not keep them apart, so in doubt such a relative counts as alive.
   */
  if (owner->pid_namespace && self->pid_namespace && owner->pid_namespace != self->pid_namespace)
    return related;
  if (owner->pid == self->pid)
    return related;
  return SYS(kill, owner->pid, 0) != -ESRCH;
}
