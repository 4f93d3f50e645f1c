/* Included first, this hides a test's calls of libc from the plugin, as if plain code made them. */
#include <dlfcn.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#define POINTER_TO(function) ((__typeof__(function) *volatile){function})

#define clone(...) POINTER_TO(clone)(__VA_ARGS__)
#define dlclose(...) POINTER_TO(dlclose)(__VA_ARGS__)
#define execl(...) POINTER_TO(execl)(__VA_ARGS__)
#define prctl(...) POINTER_TO(prctl)(__VA_ARGS__)
#define pthread_sigmask(...) POINTER_TO(pthread_sigmask)(__VA_ARGS__)
#define setuid(...) POINTER_TO(setuid)(__VA_ARGS__)
#define sigaction(...) POINTER_TO(sigaction)(__VA_ARGS__)
#define signal(...) POINTER_TO(signal)(__VA_ARGS__)
#define sigprocmask(...) POINTER_TO(sigprocmask)(__VA_ARGS__)
#define syscall(...) POINTER_TO(syscall)(__VA_ARGS__)
#define _Fork() POINTER_TO(_Fork)()
