// Spends 0.4 s directly, 0.3 s under qsort, 0.2 s in a signal handler and 0.3 s on a thread that
// blocks all signals. Meanwhile it profiles itself with SIGPROF, and prints how often that came.
#include "known.h"

#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

static volatile sig_atomic_t own_ticks;

FRAME static void direct(void) {
    burn(0.4);
}

FRAME static int compare(const void *left, const void *right) {
    burn(0.3);
    return *(const int *)left - *(const int *)right;
}

FRAME static void sorting(void) {
    int numbers[] = {2, 1};
    qsort(numbers, 2, sizeof *numbers, compare);
}

FRAME static void handler(int number) {
    (void)number;
    burn(0.2);
}

FRAME static void signalled(void) {
    static char room[65536];
    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
}

FRAME static void *blocking(void *unused) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    pthread_setname_np(pthread_self(), "blocker");
    burn(0.3);
    return unused;
}

static void count_tick(int number) {
    (void)number;
    own_ticks++;
}

int main(void) {
    signal(SIGPROF, count_tick);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 20000}, {0, 20000}}, NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, blocking, NULL);
    direct();
    // libc tells the other threads by the signal that the sampler shares.
    CHECK(setgid(getgid()) == 0);
    sorting();
    signalled();
    pthread_join(thread, NULL);
    printf("%d\n", own_ticks);
    return 0;
}
