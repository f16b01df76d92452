// Works on a coroutine's stack that has no room for a signal, whatever it does to its alternate
// one.
#include "known.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>

enum {
    PAGE = 4096,
    ROOM = 1024
};

static volatile sig_atomic_t signals;

FRAME static void cramped(void) {
    burn(0.05);
}

static void run_coroutine(void) {
    char *pages = mmap(NULL, 4 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(pages + 3 * PAGE, PAGE, PROT_READ | PROT_WRITE) == 0);
    ucontext_t caller, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = pages + 3 * PAGE, .ss_size = ROOM};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, cramped, 0);
    CHECK(swapcontext(&caller, &coroutine) == 0);
}

static void count_signal(int number) {
    (void)number;
    signals++;
}

static void *exercise(void *unused) {
    static char own[1 << 16];
    stack_t found;
    CHECK(sigaltstack(NULL, &found) == 0 && found.ss_flags == SS_DISABLE && !found.ss_sp);
    run_coroutine();
    CHECK(sigaltstack(&(stack_t){.ss_sp = own, .ss_size = sizeof own}, &found) == 0);
    CHECK(found.ss_flags == SS_DISABLE);
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &found) == 0 && found.ss_sp == own);
    run_coroutine();
    signals = 0;
    CHECK(raise(SIGUSR1) == 0 && signals == 1);
    return unused;
}

int main(void) {
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = count_signal, .sa_flags = SA_ONSTACK},
              NULL);
    exercise(NULL);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, exercise, NULL) == 0 && pthread_join(thread, NULL) == 0);
    if (fork() == 0)
        return exercise(NULL), 0;
    int status;
    CHECK(wait(&status) > 0 && status == 0);
    return 0;
}
