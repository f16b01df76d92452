// Waits in known ways, and prints "NAME SECONDS" for each as it measured it. A wait's time is the
// wall time that the thread did not spend on a CPU.
#include "known.h"
#include "wick.h"

#include <alloca.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
static int there[2], back[2];
static long count;

INLINE double off_cpu(void) {
    return seconds_of(CLOCK_MONOTONIC) - seconds_of(CLOCK_THREAD_CPUTIME_ID);
}

#define MEASURE(name, ...)                          \
    do {                                            \
        double start = off_cpu();                   \
        __VA_ARGS__;                                \
        printf("%s %f\n", name, off_cpu() - start); \
    } while (0)

// A signal or a stop by ptrace would end it early.
INLINE void nap(long microseconds) {
    struct timespec time = {microseconds / 1000000, microseconds % 1000000 * 1000};
    CHECK(nanosleep(&time, NULL) == 0);
}

static pthread_t start_thread(void *(*function)(void *)) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, function, NULL) == 0);
    return thread;
}

FRAME void sleep_once(long microseconds) {
    nap(microseconds);
}

FRAME void release_lock(void) {
    pthread_mutex_unlock(&mutex);
}

FRAME void *hold_lock(void *unused) {
    (void)unused;
    prctl(PR_SET_NAME, "holder");
    pthread_mutex_lock(&mutex);
    pthread_barrier_wait(&barrier);
    nap(1000000);
    release_lock();
    return NULL;
}

FRAME void take_lock(void) {
    pthread_mutex_lock(&mutex);
}

FRAME void *read_pipe(void *unused) {
    (void)unused;
    char byte;
    MEASURE("read_pipe", CHECK(read(there[0], &byte, 1) == 1));
    return NULL;
}

FRAME void *poll_nothing(void *unused) {
    (void)unused;
    WICK_SCOPE("polling");
    MEASURE("poll_nothing", CHECK(poll(NULL, 0, 1500) == 0));
    return NULL;
}

static void known(void) {
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t reader = start_thread(read_pipe), poller = start_thread(poll_nothing);
    wick_unit_begin("napping");
    MEASURE("sleep_once", sleep_once(1000000));
    wick_unit_end();
    pthread_t holder = start_thread(hold_lock);
    pthread_barrier_wait(&barrier);
    burn(0.02);
    MEASURE("take_lock", take_lock());
    burn(0.02);
    CHECK(write(there[1], "", 1) == 1);
    pthread_join(holder, NULL);
    pthread_join(reader, NULL);
    pthread_join(poller, NULL);
}

FRAME void nap_briefly(void) {
    nap(1000);
}

static void brief(void) {
    for (int round = 0; round < 2; round++) {
        MEASURE("nap_briefly", for (int turn = 0; turn < 600; turn++) nap_briefly());
        MEASURE("sleep_once", sleep_once(500000));
    }
}

FRAME void *compete(void *unused) {
    (void)unused;
    prctl(PR_SET_NAME, "rival");
    MEASURE("compete", burn(0.25));
    return NULL;
}

static void crowded(void) {
    cpu_set_t one = {0};
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    pthread_t first = start_thread(compete), second = start_thread(compete);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
}

FRAME void *stay_idle(void *unused) {
    (void)unused;
    prctl(PR_SET_NAME, "idler");
    for (;;)
        pause();
}

// Works and sleeps until its input ends. Its idle threads never wake.
static void idle(void) {
    for (long index = 0; index < count; index++)
        start_thread(stay_idle);
    puts("ready");
    fflush(stdout);
    while (poll(&(struct pollfd){0, POLLIN}, 1, 0) == 0) {
        burn(0.03);
        sleep_once(150000);
    }
}

FRAME void leave_frames(int depth) {
    if (depth)
        leave_frames(depth - 1);
}

// It is measured from rbp, and its locals hold the frames of an earlier call.
FRAME void sleep_above_alloca(size_t size) {
    keep(alloca(size));
    CHECK(poll(NULL, 0, 400) == 0);
}

FRAME void descend(int depth) {
    char locals[1000];
    keep(locals);
    if (depth) {
        descend(depth - 1);
    } else {
        leave_frames(20);
        sleep_above_alloca(20000);
    }
}

FRAME void *answer(void *unused) {
    (void)unused;
    char byte;
    MEASURE("answer", for (long turn = 0; turn < count; turn++)
                          CHECK(read(there[0], &byte, 1) == 1 && write(back[1], "", 1) == 1));
    return NULL;
}

FRAME void ask(void) {
    char byte;
    for (long turn = 0; turn < count; turn++)
        CHECK(write(there[1], "", 1) == 1 && read(back[0], &byte, 1) == 1);
}

// Given the recorder's pid, it stops it meanwhile, so that the rings overflow.
static void ping_pong(pid_t recorder) {
    pthread_t partner = start_thread(answer);
    CHECK(!recorder || kill(recorder, SIGSTOP) == 0);
    MEASURE("ask", ask());
    CHECK(!recorder || kill(recorder, SIGCONT) == 0);
    pthread_join(partner, NULL);
    MEASURE("sleep_once", sleep_once(500000));
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("switches %ld\n", usage.ru_nvcsw + usage.ru_nivcsw);
}

static volatile int is_resumed;

FRAME void *resume_recorder(void *unused) {
    (void)unused;
    nap(1000000);
    CHECK(kill(getppid(), SIGCONT) == 0);
    is_resumed = 1;
    return NULL;
}

// Fills the agent's ring while the recorder is stopped.
FRAME void outrun_recorder(void) {
    pthread_t resumer = start_thread(resume_recorder);
    CHECK(kill(getppid(), SIGSTOP) == 0);
    while (!is_resumed)
        free(keep(malloc(8)));
    pthread_join(resumer, NULL);
}

FRAME void await_child(void) {
    pid_t child = fork();
    if (!child) {
        sleep_once(300000);
        raise(SIGSTOP);
        _exit(0);
    }
    CHECK(waitpid(child, NULL, WUNTRACED) == child);
    nap(300000);
    kill(child, SIGCONT);
    CHECK(waitpid(child, NULL, 0) == child);
}

int main(int argc, char **argv) {
    CHECK(pipe(there) == 0 && pipe(back) == 0);
    count = argc > 2 ? atol(argv[2]) : 0;
    if (strcmp(argv[1], "known") == 0)
        known();
    else if (strcmp(argv[1], "brief") == 0)
        brief();
    else if (strcmp(argv[1], "crowded") == 0)
        crowded();
    else if (strcmp(argv[1], "idle") == 0)
        idle();
    else if (strcmp(argv[1], "deep") == 0)
        descend(100);
    else if (strcmp(argv[1], "child") == 0)
        await_child();
    else if (strcmp(argv[1], "outrun") == 0)
        outrun_recorder();
    else if (strcmp(argv[1], "secret") == 0)
        MEASURE("sleep_once", prctl(PR_SET_DUMPABLE, 0); sleep_once(1000000));
    else
        ping_pong(strcmp(argv[1], "overflow") == 0 ? getppid() : 0);
    return 0;
}
